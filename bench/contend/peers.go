package contend

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/bench/work"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// In the Go peers, the caller works too, and threads take blocks of tiles from one atomic counter.
// They start no more goroutines than there are threads. A peer's static form
// has one block for each thread, and its dynamic form has many.

// blocks is a loop cut into blocks.
type blocks struct {
	kernels            *work.Kernels
	tiles, size, count int
	_                  [cpu.LineSize]byte
	next               atomic.Int64
	_                  [cpu.LineSize]byte
}

func (b *blocks) cut(k *work.Kernels, threads int, dynamic bool) {
	into := threads
	if dynamic && k.Shape == work.Product { // fewer blocks, since each one restarts the CPU's prefetcher
		into *= 4
	} else if dynamic {
		into *= 64
	}
	b.kernels, b.tiles = k, k.Tiles()
	b.size = (b.tiles + into - 1) / into
	b.count = (b.tiles + b.size - 1) / b.size
	b.next.Store(0)
}

func (b *blocks) run(block int) { b.kernels.Run(block*b.size, min((block+1)*b.size, b.tiles)) }

func (b *blocks) drain() {
	for block := int(b.next.Add(1)) - 1; block < b.count; block = int(b.next.Add(1)) - 1 {
		b.run(block)
	}
}

func goPeer(name nameParts, job Job, operators operators) (runner, error) {
	var cPool *cpthreadpool.Pool // for XNNPACK, which cannot use a Go peer's threads
	if len(operators) > 0 && !name.has("serial-c") {
		var err error
		cPool, err = newCPool(job.Threads)
		if err != nil {
			return runner{}, err
		}
	}
	issue, stop := newLoop(name, job.Threads)
	r := runner{close: func() { stop(); cPool.Destroy() }}
	switch {
	// These peers have no standing workers, so their loops may overlap and nest.
	case !slices.Contains([]string{"channel", "spinpark", "fixed"}, name[0]):
		r.outer = goEach
		r.prepare = func(loops []work.Kernels) func() {
			own, _ := newLoop(name, job.Threads)
			return each(withOperators(own, operators, cPool))(loops)
		}
		r.fork = func(left, right func()) {
			var group sync.WaitGroup
			group.Go(left)
			right()
			group.Wait()
		}
	case job.Overlap == Callers: // a caller that finds the pool taken runs its loop alone
		var taken sync.Mutex
		r.prepare = each(func(k *work.Kernels) {
			if taken.TryLock() {
				defer taken.Unlock()
				issue(k)
			} else {
				k.Run(0, k.Tiles())
			}
		})
	default:
		r.prepare = each(withOperators(issue, operators, cPool))
	}
	return r, nil
}

func withOperators(issue func(*work.Kernels), operators operators, pool *cpthreadpool.Pool) func(*work.Kernels) {
	if len(operators) == 0 {
		return issue
	}
	return func(k *work.Kernels) {
		if k.IsOperator() {
			operators[k](pool.Handle())
		} else {
			issue(k)
		}
	}
}

// newLoop returns a function that runs a loop on the named peer. It can run only one loop at a
// time.
func newLoop(name nameParts, threads int) (issue func(*work.Kernels), stop func()) {
	b, dynamic := &blocks{}, name.has("dynamic")
	if name[0] == "fixed" {
		pool := startFixed(threads)
		return pool.run, pool.stop
	}
	fanOut, stop := newPeer(name[0], threads, b.drain)
	return func(k *work.Kernels) {
		b.cut(k, threads, dynamic)
		fanOut(min(threads, b.count) - 1)
	}, stop
}

// peer runs one loop. It calls drain on the caller and on at most the given number of helpers, and
// waits for them.
type peer func(helpers int)

func newPeer(kind string, threads int, drain func()) (fanOut peer, stop func()) {
	var group sync.WaitGroup
	drainAndDone := func() {
		drain()
		group.Done()
	}
	viaGroup := func(start func()) peer {
		return func(helpers int) {
			group.Add(helpers)
			for range helpers {
				start()
			}
			drain()
			group.Wait()
		}
	}
	switch kind {
	case "waitgroup":
		return viaGroup(func() { go drainAndDone() }), func() {}
	case "channel":
		requests := make(chan struct{}, threads)
		for range threads - 1 {
			go func() {
				for range requests {
					drainAndDone()
				}
			}()
		}
		return viaGroup(func() { requests <- struct{}{} }), func() { close(requests) }
	}
	pool := startSpinPark(threads, drain)
	return pool.fanOut, pool.stop
}
