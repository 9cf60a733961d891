package contend

import (
	"sync"
	"sync/atomic"

	"github.com/sourcegraph/conc"
	"golang.org/x/sync/errgroup"

	"github.com/pthreadpool/pthreadpool/examples/bench/work"
	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// Every Go peer lets the caller work too, starts no more goroutines than there
// are threads, and hands out ranges of tiles through one atomic counter. The
// static form has a range for each thread; the dynamic form has many.

// parts is a loop cut into ranges.
type parts struct {
	run                func(first, end int)
	kernels            *work.Kernels // instead of run, which would be allocated
	tiles, size, count int
	_                  [cpu.LineSize]byte
	next               atomic.Int64
	_                  [cpu.LineSize]byte
}

func (p *parts) cut(tiles, into int) {
	p.tiles, p.size = tiles, (tiles+into-1)/into
	p.count = (tiles + p.size - 1) / p.size
	p.next.Store(0)
}

func (p *parts) drain() {
	for part := int(p.next.Add(1)) - 1; part < p.count; part = int(p.next.Add(1)) - 1 {
		if first, end := part*p.size, min((part+1)*p.size, p.tiles); p.kernels != nil {
			p.kernels.Run(first, end)
		} else {
			p.run(first, end)
		}
	}
}

// peer runs drain on the caller and on up to helpers others, and waits.
type peer func(helpers int)

func goPeer(kind, form string, s Setting) Contender {
	p := &parts{}
	fanOut, stop := newPeer(kind, s.Threads, p.drain)
	into := s.Threads
	if form == "dynamic" {
		into *= 64
	}
	c := each(s, func(k *work.Kernels) {
		p.kernels = k
		p.cut(k.Tiles(), into)
		fanOut(min(s.Threads, p.count) - 1)
	})
	c.Close = stop
	return c
}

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
	case "errgroup":
		return viaErrgroup(drain), func() {}
	case "conc":
		return viaConc(drain), func() {}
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

func viaErrgroup(drain func()) peer {
	var group errgroup.Group
	task := func() error { //nolint:unparam // errgroup asks for this signature
		drain()
		return nil
	}
	return func(helpers int) {
		for range helpers {
			group.Go(task)
		}
		drain()
		check(group.Wait())
	}
}

func viaConc(drain func()) peer {
	var group conc.WaitGroup
	return func(helpers int) {
		for range helpers {
			group.Go(drain)
		}
		drain()
		group.Wait()
	}
}
