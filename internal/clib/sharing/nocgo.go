//go:build !cgo || !unix

package sharing

import (
	"unsafe" // for the signatures of the build with cgo

	"github.com/pthreadpool/pthreadpool/internal/clib/loader"
	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// Create is never called in this build, in which the library does not load.
func Create(int, *marks.Owner) (*Pool, error) { return nil, loader.Load() }

// Adopt is never called in this build.
func Adopt(unsafe.Pointer, int) *Pool { return nil }

// ThreadsOf is never called in this build.
func ThreadsOf(unsafe.Pointer) int { return 0 }
