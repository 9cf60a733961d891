//go:build !cgo || !unix

package legacyabi

import (
	"unsafe" // for the signature in table.go

	"github.com/pthreadpool/pthreadpool"
)

func handleFor(*pthreadpool.Pool, bool) unsafe.Pointer { return nil }
