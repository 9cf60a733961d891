//go:build cgo && unix

package pooltest_test

import (
	"testing"
	"unsafe" // a handle is an opaque C pointer

	"github.com/stretchr/testify/assert"

	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi"
	"github.com/pthreadpool/pthreadpool/pooltest/internal/ckernels"
)

func inC(handle func(*pool) unsafe.Pointer, bug ckernels.Bug, tiles int) func(*pool) []int32 {
	return func(p *pool) []int32 { return ckernels.Run(handle(p), bug, tiles) }
}

func TestCKernels(t *testing.T) {
	ofView := func(p *pool) unsafe.Pointer { return legacyabi.Handle(p.WithLimit(3).WithContext(t.Context())) }
	for _, handle := range []func(*pool) unsafe.Pointer{legacyabi.Handle, legacyabi.ConcurrentHandle, ofView} {
		for _, tiles := range []int{2, 21} {
			assert.Empty(t, failureOf(inC(handle, ckernels.None, tiles)))
			for bug, cause := range map[ckernels.Bug]string{
				ckernels.WritesPastEnd:  "reverse order",
				ckernels.ReadsNeighbour: "reverse order",
				ckernels.FollowsOrder:   "reverse order",
				ckernels.FollowsCut:     "on 2 threads, the tiles in order",
				ckernels.FollowsThreads: "on 2 threads, the tiles in order",
			} {
				assert.Contains(t, failureOf(inC(handle, bug, tiles)), cause, "bug %d", bug)
			}
		}
	}
}

func TestScratchThatCTilesShareIsFound(t *testing.T) {
	requireFoundByOverlap(t, inC(legacyabi.Handle, ckernels.SharedScratch, 8))
}
