// Package stress has only a test, which runs a random mix of everything that a program can do to a
// pool. A seed fixes the random choices. "make stress" runs the test for much longer.
package stress
