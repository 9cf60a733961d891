// Package background gives the goroutines that a pool keeps one function in common.
package background

// Run calls work. Users give its full name to leak checkers, so that must never change.
func Run(work func()) { work() }
