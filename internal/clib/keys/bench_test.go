//go:build cgo

package keys

import (
	"fmt"
	"runtime"
	"runtime/cgo"
	"sync"
	"sync/atomic"
	"testing"
)

// BenchmarkLoop uses a key as a C loop with a Go kernel does: the caller adds one, two threads
// look it up once for each of their tiles, and the caller removes it.
func BenchmarkLoop(b *testing.B) {
	if runtime.GOMAXPROCS(0) < 2 {
		b.Skip("the two threads spin, so each needs a processor")
	}
	kernel := func() {}
	for _, tiles := range []int{2, 64, 4096} {
		b.Run(fmt.Sprintf("tiles=%d/Table", tiles), func(b *testing.B) {
			var table Table[func()]
			lookup := func(key Key) func() {
				value, _ := table.Lookup(key)
				return value
			}
			runLoops(b, tiles, func() Key { return table.Insert(kernel) }, lookup, table.Remove)
		})
		b.Run(fmt.Sprintf("tiles=%d/cgo.Handle", tiles), func(b *testing.B) {
			lookup := func(key cgo.Handle) func() { return key.Value().(func()) }
			runLoops(b, tiles, func() cgo.Handle { return cgo.NewHandle(kernel) }, lookup, cgo.Handle.Delete)
		})
	}
}

func runLoops[K ~uintptr](b *testing.B, tiles int, insert func() K, lookup func(K) func(), remove func(K)) {
	runHalf := func(key K) {
		for range tiles / 2 {
			lookup(key)()
		}
	}
	var offered atomic.Uintptr // the loop's key, until the second thread has run its half
	var stop atomic.Bool
	var second sync.WaitGroup
	second.Go(func() {
		for !stop.Load() {
			key := K(offered.Load())
			if key != 0 {
				runHalf(key)
				offered.Store(0)
			}
		}
	})
	b.ReportAllocs()
	for b.Loop() {
		key := insert()
		offered.Store(uintptr(key))
		runHalf(key)
		for offered.Load() != 0 {
			continue
		}
		remove(key)
	}
	stop.Store(true)
	second.Wait()
}
