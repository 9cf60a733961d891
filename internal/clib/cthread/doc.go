// Package cthread starts threads in C, and deals with the ways in which the Go runtime
// treats such threads differently from its own. It does not use the C library pthreadpool.
package cthread
