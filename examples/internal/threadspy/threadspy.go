//go:build xnnpack && cgo && linux

// Package threadspy lets tests see which threads C libraries start and use. In any program that
// imports it, it intercepts pthread_create and pthreadpool_parallelize_2d_tile_2d.
package threadspy

/*
#cgo LDFLAGS: -ldl
#include "spy.h"
*/
import "C"

// Started counts the threads that shared libraries have started. The Go
// runtime's threads do not count.
func Started() int { return int(C.spy_started()) }

// TakeTileThreads returns the ids of the threads that ran tiles of
// pthreadpool_parallelize_2d_tile_2d since the last call. No such loop may be running.
func TakeTileThreads() (ids []int) {
	for id := C.spy_take_thread(); id != 0; id = C.spy_take_thread() {
		ids = append(ids, int(id))
	}
	return ids
}
