package pthreadpool

import "context"

// WithLimit returns a view of p whose loops each use at most that many threads, the
// caller included; 0 sets no further limit. Any workers will do, so loops that overlap
// still keep the whole pool busy. The view's [Pool.Threads] is at most threads, and
// [Tile.Thread] stays under it. Loops that nest or overlap each have the limit, and a C
// loop on a lent handle has none. A negative count panics with an error.
//
// A view is a *Pool on the same workers, and keeps them alive. It shares p's Legacy
// turns and [Stats], and refuses Close and SetActiveThreads. Views compose, and any pool
// has them, nil and [Default]'s too. Making one is one small allocation.
func (p *Pool) WithLimit(threads int) *Pool { return (*Pool)(p.inner().WithLimit(threads)) }

// WithContext returns a view of p (see [Pool.WithLimit]) whose loops stop with ctx. Once
// that ends, no new tile starts, and a loop returns when the running ones finish.
//
// Its outputs are then incomplete, and only ctx.Err() tells: check it before you use
// them. [Pool.For] and [Pool.Lend] return that error, and [Reduce] its initial value. A
// wait for a Legacy turn or in Lend ends too, but a C loop on a lent handle does not.
// [Pool.Range] and [Dynamic] are split even on one thread, so that they can stop.
//
// Go polls the network only on a processor that has nothing to run, or every 10 ms. So if the
// pool has every processor, it lets go of one between the view's Go loops, once a millisecond and
// outside a [Pool.Section]. That costs a few percent, and short requests get in sooner.
//
// Workers carry ctx's profiler labels while they run the view's tiles, and the caller
// keeps its own. If ctx can end, each tile costs a call of its Err method, and a wait for
// a turn costs a goroutine. A nil ctx panics with an error.
func (p *Pool) WithContext(ctx context.Context) *Pool { return (*Pool)(p.inner().WithContext(ctx)) }
