//go:build cgo && unix

package clib

/*
#include <pthread.h>
#include <stdint.h>

static uintptr_t current_thread(void) { return (uintptr_t)pthread_self(); }
*/
import "C"

// CurrentThread is the pthread_t of a goroutine that C has called, or that is locked to its thread.
func CurrentThread() uintptr { return uintptr(C.current_thread()) }
