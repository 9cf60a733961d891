// Package background puts one known function on the stack of every long-lived goroutine of a pool, so
// that a leak checker can be told to ignore them all.
package background

// Run calls work. Users give this function's full name to leak checkers, so the name must never change.
func Run(work func()) { work() }
