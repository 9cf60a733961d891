package pthreadpool

import (
	"fmt"

	"github.com/pthreadpool/pthreadpool/internal/sched"
	"github.com/pthreadpool/pthreadpool/internal/shape"
)

// Split calls kernel on at most [Pool.Threads] parts of 0 to n, which together cover each index
// once. It is the static split of OpenMP and of PyTorch's at::parallel_for. Use it where a kernel
// needs wide parts, or makes scratch space for each.
//
// The parts are numbered in order from 0, so part can index [Scratch]. They are never empty,
// start at multiples of grain, and are as equal as whole grains allow. They depend on n, grain
// and Threads alone. With n <= grain there is one call, on the caller.
//
// Any thread may run any part, and the caller starts on a largest one. A part is never divided. So if the indices differ in cost,
// or other work shares the cores, [Pool.Range] is faster. A grain under 1 panics with an error.
//
//go:noinline
func (p *Pool) Split(n, grain int, kernel func(part, start, end int), flags ...Flags) {
	checkRange(kernel != nil, n)
	if grain < 1 {
		panic(fmt.Errorf("pthreadpool: grain is %d, but must be at least 1", grain))
	}
	if n == 0 {
		return
	}
	grains := shape.Divide(n-1, grain) + 1
	count := min(grains, p.Threads())
	each := shape.Divide(grains, count)
	body := split{kernel: kernel, n: n, grain: grain, count: count, each: each, smaller: count - (grains - each*count)}
	runJob(p, &body, &sched.Job{Tiles: count, Flags: combineFlags(flags), LargestTile: body.smaller % count})
}

// split is the body of Split, whose tiles are the parts. If the grains do not divide evenly, the
// last parts get one grain more, because the very last grain may be short.
type split struct {
	kernel   func(part, start, end int)
	n, grain int
	count    int // the number of parts
	each     int // the number of grains in a smaller part
	smaller  int // the number of smaller parts; the others have one grain more
}

func (b *split) startOf(part int) int {
	if part == b.count {
		return b.n
	}
	return (part*b.each + max(part-b.smaller, 0)) * b.grain
}

func (b split) Run(block sched.Block, _ int) (int, error) {
	for part := block.First; ; part++ {
		b.kernel(part, b.startOf(part), b.startOf(part+1))
		if block.Over(part + 1) {
			return part + 1, nil
		}
	}
}
