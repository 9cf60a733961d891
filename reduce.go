package pthreadpool

import (
	"errors"

	"github.com/pthreadpool/pthreadpool/internal/pool"
	"github.com/pthreadpool/pthreadpool/internal/sched"
	"github.com/pthreadpool/pthreadpool/internal/shape"
)

// reduceGroups fixes the order of a reduction's operations, and so the bits of
// users' results. It must never change.
const reduceGroups = 1024

// Reduce is the parallel form of
//
//	result := initial
//	for i := 0; i < rangeI; i += tileI {
//		result = combine(result, kernel(i, min(tileI, rangeI-i)))
//	}
//
// for a combine that is associative, or as nearly so as floating-point addition.
// It need not be commutative, and is called from several threads.
//
// The grouping depends on rangeI and tileI alone, so the result has the same
// bits on any pool, nil included. Consecutive tiles form at most 1024 groups of
// nearly equal size. Each group is combined from left to right, and so are the
// groups' results. It guarantees what every loop does. On a view whose context has ended,
// it returns initial.
//
// On one thread it combines the groups' results as it goes. On more threads, or if a context can
// end, it holds all the groups' results until the end. If each result is large, as a histogram
// is, use [Pool.Split] and keep one result for each part.
func Reduce[T any](p *Pool, rangeI, tileI int, initial T,
	kernel func(i, sizeI int) T, combine func(left, right T) T, flags ...Flags,
) T {
	if combine == nil {
		panic(errors.New("pthreadpool: combine is nil"))
	}
	body := reduction[T]{i: axis(rangeI, tileI), kernel: kernel, combine: combine}
	body.groups = min(mustCount(kernel != nil, &body.i), reduceGroups)
	job := sched.Job{Tiles: body.groups, Flags: combineFlags(flags)}
	p.inner().FillJob(&job, nil)
	// Combine may change initial in place. A cancelled Reduce returns initial as it was, so it may be
	// combined early only if no context can end.
	body.asItGoes = p.ActiveThreads() == 1 && !job.CanEnd
	if body.asItGoes {
		job.Limit, body.results = 1, []T{initial}
	} else {
		body.results = make([]T, body.groups)
	}
	panicked, _ := pool.Run(p.inner(), &body, &job)
	p.endLoop(panicked)
	if body.asItGoes {
		return body.results[0]
	}
	if p.Err() != nil {
		return initial
	}
	panicked = sched.OnCaller(p.scheduler(), job, func() {
		for _, result := range body.results {
			initial = combine(initial, result)
		}
	})
	if panicked != nil {
		panic(panicked)
	}
	return initial
}

// reduction is a body whose tiles are the groups.
type reduction[T any] struct {
	i       shape.Axis
	kernel  func(i, sizeI int) T
	combine func(left, right T) T
	groups  int

	asItGoes bool // the groups run in order, and the only result is their total so far
	results  []T
}

func (b reduction[T]) Run(block sched.Block, _ int) (int, error) {
	size, larger := b.i.Count/b.groups, b.i.Count%b.groups
	firstOf := func(group int) int { return group*size + min(group, larger) }
	valueOf := func(tile int) T { return b.kernel(tile*b.i.Tile, b.i.Size(tile*b.i.Tile)) }
	for group := block.First; ; {
		first, end := firstOf(group), firstOf(group+1)
		result := valueOf(first)
		for tile := first + 1; tile < end && !block.Stopped(); tile++ {
			result = b.combine(result, valueOf(tile))
		}
		if b.asItGoes {
			b.results[0] = b.combine(b.results[0], result)
		} else {
			b.results[group] = result
		}
		group++
		if block.Over(group) {
			return group, nil
		}
	}
}
