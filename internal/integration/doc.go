// Package integration has only tests: those of whole programs, which use the public
// API, start processes or count threads.
package integration
