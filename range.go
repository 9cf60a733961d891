package pthreadpool

import (
	"fmt"

	"github.com/pthreadpool/pthreadpool/internal/sched"
)

// Range calls kernel on parts of 0 to n that together cover each index once. It is
// the parallel form of
//
//	kernel(0, n)
//
// The pool chooses the parts, which are never empty. Today there are two for each thread if n is
// small, and about 32 if it is large. A short loop that needs no help has only a few. If a few
// indices take most of the time, [Pool.Compute1D] spreads them better. If the kernel needs wide
// parts, use [Pool.Split].
//
// Parts start at multiples of a power of two: the largest, up to 64, that leaves each thread 8
// such multiples. So a kernel's vector loop meets whole vectors, and only the last part has a
// tail. The parts still differ from run to run, and so do the bits of any result that depends
// on where a part starts.
//
// On one thread the whole range is one part, unless p is a view with a context. Go cannot interrupt
// assembly, so a long call of an assembly kernel holds up the garbage collector, and with it the
// program. Have the kernel call its assembly on pieces of under a millisecond, or use
// [Pool.Compute1DTiled].
//
//go:noinline
func (p *Pool) Range(n int, kernel func(start, end int), flags ...Flags) {
	checkRange(kernel != nil, n)
	p.runFunc(parts(kernel), n, sched.Aligned, flags)
}

func checkRange(hasKernel bool, n int) {
	if !hasKernel {
		panic(errNilKernel)
	}
	if n < 0 {
		panic(fmt.Errorf("pthreadpool: n is %d, but must not be negative", n))
	}
}

// parts is the body of Range, whose kernel takes a whole block in one call.
type parts func(start, end int)

func (kernel parts) Run(block sched.Block, _ int) (int, error) {
	for start := block.First; ; {
		end := block.End
		kernel(start, end)
		if block.Over(end) {
			return end, nil
		}
		start = end
	}
}

// Do runs tasks in parallel, and returns once all have. It is a loop with a tile for
// each task, and has a loop's rules and costs: tasks must not wait for each other, and
// may call Do themselves. Go allocates the list of tasks unless you pass a slice.
//
// A call costs a few hundred nanoseconds. So stop a recursion where a task takes less than
// about 20 µs, and run the rest serially, as the example does. With tiny tasks, two threads
// are slower than one.
func (p *Pool) Do(tasks ...func()) {
	for n, task := range tasks {
		if task == nil {
			panic(fmt.Errorf("pthreadpool: tasks[%d] is nil", n))
		}
	}
	run(p, &taskList{loop1D[[]func()]{function: callTask, argument: tasks}}, len(tasks), nil)
}

// taskList is the body of Do.
type taskList struct{ loop1D[[]func()] }

func callTask(tasks []func(), i int) { tasks[i]() }
