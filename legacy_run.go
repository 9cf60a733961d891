package pthreadpool

import "github.com/pthreadpool/pthreadpool/internal/sched"

// LegacyRun is caffe2's ThreadPool::run, the parallel form of
//
//	each := (rangeI + p.Threads() - 1) / p.Threads()
//	for i := range rangeI {
//		function(argument, i/each, i)
//	}
//
// The items that get the same value of thread run in order, one at a time, on whichever thread
// takes them. So sums kept by thread have the same bits in every run, on any pool with
// the same [Pool.Threads]. The price is that a slow thread's items cannot move to an idle one.
//
// It takes turns like [LegacyCompute1D]. A panic or a view's context stops it between
// items. [Stats] counts a tile for each value of thread.
func LegacyRun[A any](p *Pool, function func(argument A, thread, i int), argument A, rangeI int, flags ...Flags) {
	defer p.takeTurn(function != nil).End()
	if count1D(true, rangeI) > 0 {
		each := (rangeI-1)/p.Threads() + 1
		run(p, &byThread[A]{function, argument, rangeI, each}, (rangeI-1)/each+1, flags)
	}
}

// byThread is the body of LegacyRun. Its tiles are the values of thread.
type byThread[A any] struct {
	function     func(A, int, int)
	argument     A
	rangeI, each int
}

func (b byThread[A]) Run(block sched.Block, _ int) (int, error) {
	for thread := block.First; ; {
		i := thread * b.each
		for end := i + min(b.each, b.rangeI-i); ; {
			b.function(b.argument, thread, i)
			i++
			if i == end || block.Stopped() {
				break
			}
		}
		thread++
		if block.Over(thread) {
			return thread, nil
		}
	}
}
