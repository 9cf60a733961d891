//go:build unix

package legacyabi

// #include <stddef.h>
import "C"

import (
	"math"
	"os"
	"strings"
	"unsafe" // pools and the library's functions are C pointers

	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/clib/loader"
)

// C calls these functions for a real pool. They reach the C library through package
// cpthreadpool, so that a process loads only one copy of the library.

//export legacyabiCreate
func legacyabiCreate(threads C.size_t) unsafe.Pointer {
	defer lockThread()()
	count := int(min(threads, math.MaxInt32))
	if wantsGoEngine() || cpthreadpool.Load() != nil {
		return createGoPool(count)
	}
	pool, _ := cpthreadpool.Create(count) // after an error the handle is NULL, which is all that C can be told
	return pool.Handle()
}

// wantsGoEngine reads PTHREADPOOL_ENGINE in the same way as pthreadpool.New.
func wantsGoEngine() bool {
	setting := strings.TrimSpace(os.Getenv("PTHREADPOOL_ENGINE"))
	return strings.EqualFold(setting, "go")
}

//export legacyabiThreadsCount
func legacyabiThreadsCount(pool unsafe.Pointer) C.size_t {
	return C.size_t(cpthreadpool.FromHandle(pool).ThreadsCount())
}

//export legacyabiDestroy
func legacyabiDestroy(pool unsafe.Pointer) { cpthreadpool.FromHandle(pool).Destroy() }

//export legacyabiParallelize1D
func legacyabiParallelize1D() unsafe.Pointer {
	if cpthreadpool.Load() != nil {
		return nil
	}
	return loader.Address(loader.Parallelize1D)
}
