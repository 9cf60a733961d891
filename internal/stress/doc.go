// Package stress is only a test: a seeded random mix of everything that a
// program can do to a pool. make stress runs a long one.
package stress
