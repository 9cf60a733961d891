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
// The pool chooses the parts, which are never empty and differ from run to run: two
// for each thread if n is small, and about 32 if it is large. Each costs one atomic
// operation. If a few indices take most of the time, [Pool.Compute1D] spreads them better.
//
//go:noinline
func (p *Pool) Range(n int, kernel func(start, end int), flags ...Flags) {
	if kernel == nil {
		panic(errNilKernel)
	} else if n < 0 {
		panic(fmt.Errorf("pthreadpool: n is %d, but must not be negative", n))
	}
	job := sched.Job{Tiles: n, Flags: combineFlags(flags), Kind: sched.Merged}
	p.inner().Describe(&job, nil)
	panicked, _ := sched.RunParts(p.scheduler(), kernel, &job)
	p.endLoop(&job, panicked)
}

// Do runs tasks in parallel, and returns once all have. It is a loop with a tile for
// each task, and has a loop's rules and costs: tasks must not wait for each other, and
// may call Do themselves. Go allocates the list of tasks unless you pass a slice.
func (p *Pool) Do(tasks ...func()) {
	for n, task := range tasks {
		if task == nil {
			panic(fmt.Errorf("pthreadpool: tasks[%d] is nil", n))
		}
	}
	run(p, &loop1D[[]func()]{function: callTask, argument: tasks}, len(tasks), nil)
}

func callTask(tasks []func(), i int) { tasks[i]() }
