package pthreadpool

import (
	"errors"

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
// groups' results. Reduce allocates those results and nothing else, and
// guarantees what every loop does. On a view whose context has ended, it returns initial.
func Reduce[T any](p *Pool, rangeI, tileI int, initial T,
	kernel func(i, sizeI int) T, combine func(left, right T) T, flags ...Flags,
) T {
	if combine == nil {
		panic(errors.New("pthreadpool: combine is nil"))
	}
	body := reduction[T]{i: axis(rangeI, tileI), kernel: kernel, combine: combine}
	body.results = make([]T, min(mustCount(kernel != nil, &body.i), reduceGroups))
	run(p, &body, len(body.results), flags)
	if p.inner().Contexts().Err() != nil {
		return initial
	}
	panicked := sched.OnCaller(p.scheduler(), combineFlags(flags), func() {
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
	results []T
}

func (b reduction[T]) Run(block sched.Block, _ int) (int, error) {
	size, larger := b.i.Count/len(b.results), b.i.Count%len(b.results)
	firstOf := func(group int) int { return group*size + min(group, larger) }
	valueOf := func(tile int) T { return b.kernel(tile*b.i.Tile, b.i.Size(tile*b.i.Tile)) }
	for group := block.First; ; {
		first, end := firstOf(group), firstOf(group+1)
		result := valueOf(first)
		for tile := first + 1; tile < end && !block.Stopped(); tile++ {
			result = b.combine(result, valueOf(tile))
		}
		b.results[group] = result
		if group++; block.Over(group) {
			return group, nil
		}
	}
}
