package pooltest_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/pooltest"
)

type (
	pool   = pthreadpool.Pool
	kernel = func(p *pool) []int
)

// fakeT records failures instead of failing the test.
type fakeT struct {
	testing.TB
	failures, logs []string
}

func (*fakeT) Helper() {}

func (f *fakeT) Errorf(format string, arguments ...any) {
	f.failures = append(f.failures, fmt.Sprintf(format, arguments...))
}

func (f *fakeT) Logf(format string, arguments ...any) {
	f.logs = append(f.logs, fmt.Sprintf(format, arguments...))
}

// failureOf returns the failures that Check reports for run, or "" if it passes.
func failureOf[E pooltest.Number](run func(*pool) []E) string {
	var t fakeT
	pooltest.Check(&t, run)
	return strings.Join(t.failures, "\n")
}

func failureWithin[E pooltest.Number](tolerance float64, run func(*pool) []E) string {
	var t fakeT
	pooltest.CheckWithin(&t, tolerance, run)
	return strings.Join(t.failures, "\n")
}

func forEach(p *pool, dim pthreadpool.Dim, tile func(start, end, thread int)) {
	err := p.For(context.Background(), []pthreadpool.Dim{dim}, func(t pthreadpool.Tile) error {
		tile(t.Start[0], t.Start[0]+t.Size[0], t.Thread)
		return nil
	})
	if err != nil {
		panic(err)
	}
}

// form is one way to write a loop. It calls item for each index from 0 to n-1, and any two of those
// calls may be on different threads.
type form func(p *pool, n int, item func(i int))

func each(start, end int, item func(int)) {
	for i := start; i < end; i++ {
		item(i)
	}
}

func call(item func(int), i int) { item(i) }

func recurse(p *pool, start, end int, item func(int)) {
	if end-start == 1 {
		item(start)
		return
	}
	middle := (start + end) / 2
	p.Do(func() { recurse(p, start, middle, item) }, func() { recurse(p, middle, end, item) })
}

// around returns a form whose tiles call inner both before and after their item. If the pool used a
// lock or an atomic variable to run inner, the race detector would take the items as ordered.
func around(outer form, inner func(p *pool)) form {
	return func(p *pool, n int, item func(int)) {
		outer(p, n, func(i int) {
			inner(p)
			item(i)
			inner(p)
		})
	}
}

func compute1D(p *pool, n int, item func(int)) { p.Compute1D(n, item) }
func legacy1D(p *pool, n int, item func(int))  { pthreadpool.LegacyCompute1D(p, call, item, n) }

func reduce(p *pool, n int, item func(int)) {
	pthreadpool.Reduce(p, n, 1, 0, func(i, _ int) int {
		item(i)
		return 1
	}, func(a, b int) int { return a + b })
}

func withContext(loop form) form {
	return func(p *pool, n int, item func(int)) {
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		loop(p.WithContext(ctx), n, item)
	}
}

func nothing(int) {}

var forms = map[string]form{
	"Compute1D":      compute1D,
	"Compute1DTiled": func(p *pool, n int, item func(int)) { p.Compute1DTiled(2*n, 2, func(i, _ int) { item(i / 2) }) },
	"Compute2D":      func(p *pool, n int, item func(int)) { p.Compute2D(2, n/2, func(i, j int) { item(i*n/2 + j) }) },
	"Compute2DTiled": func(p *pool, n int, item func(int)) {
		p.Compute2DTiled(n, 3, 1, 3, func(i, _, _, _ int) { item(i) })
	},
	"Compute3DTiled": func(p *pool, n int, item func(int)) {
		p.Compute3DTiled(2, n, 2, 2, 1, 2, func(_, j, _, _, _, _ int) { item(j) })
	},
	"Compute4DTiled": func(p *pool, n int, item func(int)) {
		p.Compute4DTiled(2, 2, 2, n, 2, 2, 2, 1, func(_, _, _, l, _, _, _, _ int) { item(l) })
	},
	"For": func(p *pool, n int, item func(int)) {
		forEach(p, pthreadpool.Untiled(n), func(start, _, _ int) { item(start) })
	},
	"Dynamic": func(p *pool, n int, item func(int)) {
		forEach(p, pthreadpool.Dynamic(n, 1), func(start, end, _ int) { each(start, end, item) })
	},
	"Range": func(p *pool, n int, item func(int)) { p.Range(n, func(start, end int) { each(start, end, item) }) },
	"Split": func(p *pool, n int, item func(int)) {
		p.Split(n, 1, func(_, start, end int) { each(start, end, item) })
	},
	"Legacy": legacy1D,
	"LegacyRun": func(p *pool, n int, item func(int)) {
		pthreadpool.LegacyRun(p, func(item func(int), _, i int) { item(i) }, item, n)
	},
	"Do":      func(p *pool, n int, item func(int)) { recurse(p, 0, n, item) },
	"Reduce":  reduce,
	"limit":   func(p *pool, n int, item func(int)) { p.WithLimit(2).Compute1D(n, item) },
	"context": withContext(compute1D),
	"Section": func(p *pool, n int, item func(int)) { p.Section(func() { p.Compute1D(n, item) }) },
	"inner": func(p *pool, n int, item func(int)) {
		p.Compute1D(1, func(int) { p.Compute1D(n, item) })
	},
	"nested": func(p *pool, n int, item func(int)) {
		p.Compute1D(2, func(i int) { p.Compute1D(n/2, func(j int) { item(i*n/2 + j) }) })
	},
	"around a loop":          around(compute1D, func(p *pool) { p.Compute1D(2, nothing) }),
	"around an empty loop":   around(compute1D, func(p *pool) { p.Compute1D(0, nothing) }),
	"around Legacy":          around(compute1D, func(p *pool) { legacy1D(p, 2, nothing) }),
	"Legacy around Legacy":   around(legacy1D, func(p *pool) { legacy1D(p, 2, nothing) }),
	"around Reduce":          around(compute1D, func(p *pool) { reduce(p, 2, nothing) }),
	"around a limit":         around(compute1D, func(p *pool) { p.WithLimit(1).Compute1D(2, nothing) }),
	"around YieldWorkers":    around(compute1D, func(p *pool) { p.Compute1D(2, nothing, pthreadpool.YieldWorkers) }),
	"context around context": withContext(around(compute1D, func(p *pool) { p.Compute1D(2, nothing) })),
	"around a new context": func(p *pool, n int, item func(int)) {
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		around(compute1D, func(p *pool) { p.WithContext(ctx).Compute1D(2, nothing) })(p, n, item)
	},
}
