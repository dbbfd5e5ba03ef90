// Package conformance tests ansdb with other programs: its facts against MariaDB's
// temporal tables, and its report in Chromium. It is a module of its own, so that
// their drivers stay out of users' builds.
package conformance
