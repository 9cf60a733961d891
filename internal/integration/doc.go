// Package integration has only tests. They test the library as whole programs use it, through its
// public API, and many of them start processes or count threads.
package integration
