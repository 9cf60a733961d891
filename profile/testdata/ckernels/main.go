// Command ckernels prints the rows of some loops in C. With an argument it first removes its own
// file, which leaves it no symbols to read.
package main

/*
#cgo CFLAGS: -I${SRCDIR}/../../../cpthreadpool/legacyabi
#include "legacy_pthreadpool.h"

static volatile int unused;

static void scale(void* argument, size_t i, size_t j, size_t size_i, size_t size_j) {}
static void inner(void* argument, size_t i) { (void)unused; }
static void outer(void* handle, size_t i) { legacy_pthreadpool_compute_1d(handle, inner, NULL, 5); }

static void run(void* handle) {
	legacy_pthreadpool_compute_2d_tiled(handle, scale, NULL, 64, 100, 4, 1);
	legacy_pthreadpool_compute_1d(handle, outer, handle, 3);
}
*/
import "C"

import (
	"fmt"
	"log"
	"os"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi"
	"github.com/pthreadpool/pthreadpool/profile"
)

func main() {
	if len(os.Args) > 1 {
		check(os.Remove(os.Args[0]))
	}
	pool, err := pthreadpool.New(pthreadpool.WithThreads(2))
	check(err)
	recording := profile.Start(pool)
	C.run(legacyabi.Handle(pool))
	C.run(legacyabi.ConcurrentHandle(pool.WithLimit(1)))
	for _, loop := range recording.Stop() {
		fmt.Printf("%s|%s|%d|%.0f\n", loop.Kernel, loop.Shape, loop.Calls, loop.Tiles)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
