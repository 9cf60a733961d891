package contend

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// spinPark is the kind of pool that a careful engineer writes by hand. Idle workers spin for 100 µs
// and then sleep. The caller waits only for the workers that joined its loop.
type spinPark struct {
	drain func()
	wake  chan struct{}
	_     [cpu.LineSize]byte
	// The low 15 bits of state count the workers in the loop. The next bit says that the loop is
	// open for workers to join. The remaining bits are the loop's number.
	state    atomic.Uint64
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
		cpu.Pause()
		if spins%1024 == 0 {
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
		p.sleepers.Add(1) // a loop that starts just before this runs without this worker
	}
}

func (p *spinPark) stop() { close(p.wake) }
