package pthreadpool

import "context"

// WithLimit returns a view of p whose loops each use at most the given number of threads, the
// caller included. 0 sets no further limit, and a negative number panics with an error. The
// view's [Pool.Threads] is at most threads, and [Tile.Thread] stays under it.
//
// The limit is for each loop, also if loops nest or overlap. A loop may use any of the workers,
// so loops that overlap still keep the whole pool busy. A C loop on a lent handle has no limit.
//
// A view is a *Pool on the same workers, and keeps them alive. It shares p's [Stats], its Legacy
// loops take turns with p's, and it refuses Close and SetActiveThreads. Any pool has views, even
// nil, [Default]'s or another view. Making one is one small allocation.
func (p *Pool) WithLimit(threads int) *Pool { return (*Pool)(p.inner().WithLimit(threads)) }

// WithContext returns a view of p (see [Pool.WithLimit]) whose loops stop with ctx. Once ctx
// ends, no new tile starts, and a loop returns when the running tiles finish. A nil ctx panics
// with an error.
//
// The outputs of a stopped loop are incomplete, and most loops return nothing to say so: check
// [Pool.Err] before you use them. [Pool.For] and [Pool.Lend] return that error, and [Reduce]
// returns its initial value. A Legacy loop stops waiting for its turn, but a C loop on a lent
// handle runs on. [Pool.Range] and [Dynamic] make several parts even on one thread, so that they
// can stop.
//
// Workers carry ctx's profiler labels while they run the view's tiles, and the caller
// keeps its own. If ctx can end, each tile costs a call of its Err method.
func (p *Pool) WithContext(ctx context.Context) *Pool { return (*Pool)(p.inner().WithContext(ctx)) }

// Err returns the error of a context of the view that has ended, or nil if none has. A pool that is
// not a view has no context.
//
// If Err is nil after a loop, the loop ran all its tiles. So code that is given a *Pool can check it
// before it uses a loop's outputs, and need not be given the context too.
func (p *Pool) Err() error { return p.inner().Contexts().Err() }

// WithoutCancel returns a view of p with the same limit and profiler labels, whose loops never stop.
// Use it for work that outlasts a request, such as weights that are packed once for all requests.
func (p *Pool) WithoutCancel() *Pool { return (*Pool)(p.inner().WithoutCancel()) }
