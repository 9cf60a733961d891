//go:build !cgo || !unix

package legacyabi

import (
	"unsafe" // a handle is an opaque C pointer

	"github.com/pthreadpool/pthreadpool"
)

// handleFor returns NULL, since this build has no C functions that could take a handle.
func handleFor(*pthreadpool.Pool, bool) unsafe.Pointer { return nil }
