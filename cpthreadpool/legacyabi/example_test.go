//go:build cgo && unix

package legacyabi_test

import (
	"fmt"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi/internal/cloops"
)

// Count stands for your own cgo call, such as C.count(C.pthreadpool_t(handle), 1000, 16).
// The module's examples/porting is a whole program.
func ExampleHandle() {
	pool := pthreadpool.LegacyCreate(4)
	defer pthreadpool.LegacyDestroy(pool)

	handle := legacyabi.Handle(pool)
	fmt.Println("items:", cloops.Count(handle, 1000, 16))
	fmt.Println("loops on the Go pool:", pool.Stats().Loops)
	// Output:
	// items: 1000
	// loops on the Go pool: 1
}
