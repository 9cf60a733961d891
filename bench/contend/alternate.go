//go:build cgo

package contend

/*
#include <stddef.h>
#include <stdint.h>

// The Items kernel of package work.
void bench_item(void *steps, size_t i) {
	uint64_t x = i + 1;
	for (uint64_t n = *(uint64_t *)steps >> 16; n > 0; n--) {
		x ^= x << 13;
		x ^= x >> 7;
		x ^= x << 17;
	}
	__asm__ volatile("" : : "r"(x));
}
*/
import "C"

import (
	"unsafe" // the kernel, its argument and the handle are C pointers

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
)

// alternate runs an Items loop twice: both times in C, or once in Go and once
// in C on the lent pool.
func alternate(variant string, s Setting) (Contender, error) {
	own, err := cPool(s.Threads)
	if err != nil {
		return Contender{}, err
	}
	steps := s.Loops[0].Steps
	inC := func(handle unsafe.Pointer) {
		kernel := cpthreadpool.CKernel{Function: C.bench_item, Argument: unsafe.Pointer(&steps)}
		check(cpthreadpool.FromHandle(handle).Parallelize1DC(s.Loops[0].RangeI, kernel, 0))
	}
	if variant == "c" {
		return Contender{Close: own.Destroy, Run: func() {
			inC(own.Handle())
			inC(own.Handle())
		}}, nil
	}
	own.Destroy()
	pool, err := pp.New(pp.WithThreads(s.Threads), pp.WithEngine(pp.EngineNative))
	inGo := byMethods(pool, s)
	return Contender{Close: func() { check(pool.Close()) }, Run: func() {
		inGo.Run()
		check(pool.Lend(inC))
	}}, err
}
