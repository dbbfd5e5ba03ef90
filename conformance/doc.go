// Package conformance tests ansdb with other programs: its queries against SQLite, its
// facts against MariaDB's temporal tables, its report in Chromium, and its fleets on
// SeaweedFS and in DuckDB. It also installs a release with git, tar and go. It is a
// module of its own, so that their drivers stay out of users' builds.
package conformance
