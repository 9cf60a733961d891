package contend

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// spinPark is the pool that a careful engineer writes by hand. Workers spin for
// 100 µs and then sleep, and the caller waits only for those that joined.
type spinPark struct {
	drain    func()
	wake     chan struct{}
	_        [cpu.LineSize]byte
	state    atomic.Uint64 // from the low bit up: 15 bits of workers inside, open, the loop's number
	_        [cpu.LineSize]byte
	sleepers atomic.Int32
}

const (
	spinParkOpen = 1 << 15
	spinParkLoop = 1 << 16
)

func startSpinPark(threads int, drain func()) *spinPark {
	p := &spinPark{drain: drain, wake: make(chan struct{}, threads)}
	for range threads - 1 {
		go p.serve()
	}
	return p
}

func (p *spinPark) fanOut(helpers int) {
	if helpers > 0 {
		p.state.Add(spinParkLoop | spinParkOpen)
		for range min(helpers, int(p.sleepers.Load())) {
			p.sleepers.Add(-1)
			p.wake <- struct{}{}
		}
	}
	p.drain()
	p.state.And(^uint64(spinParkOpen))
	for spins := 1; p.state.Load()%spinParkOpen != 0; spins++ {
		if cpu.Pause(); spins%1024 == 0 {
			runtime.Gosched()
		}
	}
}

func (p *spinPark) serve() {
	var last uint64
	for awake := true; awake; _, awake = <-p.wake {
		idleSince := time.Now()
		for spins := 1; spins%64 != 0 || time.Since(idleSince) < 100*time.Microsecond; spins++ {
			state := p.state.Load()
			if state/spinParkLoop == last {
				cpu.Pause()
			} else if state&spinParkOpen == 0 || p.state.CompareAndSwap(state, state+1) {
				if state&spinParkOpen != 0 {
					p.drain()
					p.state.Add(^uint64(0))
				}
				last, idleSince = state/spinParkLoop, time.Now()
			}
		}
		p.sleepers.Add(1) // a loop that begins just now goes without this worker
	}
}

func (p *spinPark) stop() { close(p.wake) }
