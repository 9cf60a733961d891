package contend

import (
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/bench/work"
	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// fixedPool never sleeps, and gives each thread the same share of every loop. No pool has less
// overhead for a loop. In return, it keeps its cores busy while it is idle, and every loop waits
// for its slowest thread.
type fixedPool struct {
	threads  int
	_        [cpu.LineSize]byte
	begun    atomic.Int64  // counts the loops that have started
	kernels  *work.Kernels // the current loop; nil tells the workers to exit
	_        [cpu.LineSize]byte
	finished atomic.Int64 // counts the shares that workers have finished, over all loops
	_        [cpu.LineSize]byte
}

func startFixed(threads int) *fixedPool {
	p := &fixedPool{threads: threads}
	for thread := 1; thread < threads; thread++ {
		go p.serve(thread)
	}
	return p
}

func (p *fixedPool) run(k *work.Kernels) {
	p.kernels = k
	shares := p.begun.Add(1) * int64(p.threads-1)
	k.Run(0, k.Tiles()/p.threads)
	for p.finished.Load() != shares {
		cpu.Pause()
	}
}

func (p *fixedPool) serve(thread int) {
	for served := int64(0); ; served++ {
		for p.begun.Load() == served {
			cpu.Pause()
		}
		k := p.kernels
		if k == nil {
			return
		}
		tiles := k.Tiles()
		k.Run(tiles*thread/p.threads, tiles*(thread+1)/p.threads)
		p.finished.Add(1)
	}
}

func (p *fixedPool) stop() {
	p.kernels = nil
	p.begun.Add(1)
}
