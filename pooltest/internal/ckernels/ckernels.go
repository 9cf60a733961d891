//go:build unix

// Package ckernels has C kernels with planted bugs, for tests, which cannot use cgo.
package ckernels

/*
#cgo CFLAGS: -I${SRCDIR}/../../../cpthreadpool/legacyabi -DUSE_INTERNAL_PTHREADPOOL_IMPL
#include "ckernels.h"
*/
import "C"

import (
	"unsafe" // a pool is an opaque C pointer

	_ "github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi" // defines the loops
)

// Bug is what is wrong with a kernel.
type Bug int

// The bugs.
const (
	None           Bug = C.NONE
	SharedScratch  Bug = C.SHARED_SCRATCH
	WritesPastEnd  Bug = C.WRITES_PAST_END
	ReadsNeighbour Bug = C.READS_NEIGHBOUR
	FollowsCut     Bug = C.FOLLOWS_CUT
	FollowsOrder   Bug = C.FOLLOWS_ORDER
	FollowsThreads Bug = C.FOLLOWS_THREADS
)

// Run returns what a C loop of that many tiles computes on a legacy_pthreadpool_t.
func Run(handle unsafe.Pointer, bug Bug, tiles int) []int32 {
	out := make([]int32, tiles*C.TILE+1)
	C.ckernels_run(handle, C.enum_bug(bug), (*C.int32_t)(&out[0]), C.size_t(tiles))
	return out
}
