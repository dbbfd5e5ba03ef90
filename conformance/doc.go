// Package conformance compares ansdb with other programs that implement the same
// standards. It is a module of its own, so that their drivers stay out of users' builds.
package conformance
