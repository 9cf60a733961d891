// Static is a program with its own copy of pthreadpool's symbols.
package main

// extern int standin_pools;
// extern void *standin_last_pool;
// static int pools(void) { return standin_pools; }
// static void *last_pool(void) { return standin_last_pool; }
import "C"

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"sync/atomic"
	"unsafe" // the handle is a C pointer

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	pool, err := pthreadpool.New(pthreadpool.WithThreads(1), pthreadpool.WithEngine(pthreadpool.EngineNative),
		pthreadpool.WithThreadName("stand-in"))
	check(err)
	own := false
	check(pool.Lend(func(handle unsafe.Pointer) { own = handle == C.last_pool() }))
	var sum atomic.Int64
	pool.Compute1D(100, func(i int) { sum.Add(int64(i)) })
	check(pool.Close())
	maps, err := os.ReadFile("/proc/self/maps")
	check(err)
	fmt.Printf("%v engine, sum %d, stand-in pools %d, lent its own %v, shared copy mapped %v\n",
		pool.Engine(), sum.Load(), C.pools(), own, bytes.Contains(maps, []byte("libpthreadpool")))
	fmt.Println((*cpthreadpool.Pool)(nil).Compute1D(1, func(int) {}))

	// The stand-in's pools have one thread, whatever they are asked for.
	_, err = pthreadpool.New(pthreadpool.WithThreads(3), pthreadpool.WithEngine(pthreadpool.EngineNative))
	fmt.Println(err)
	pool, err = pthreadpool.New(pthreadpool.WithThreads(3), pthreadpool.WithThreadName("stand-in"))
	check(err)
	fmt.Println(pool.Engine(), "engine,", pool.Threads(), "threads")
}
