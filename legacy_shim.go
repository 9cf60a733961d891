package pthreadpool

import "github.com/pthreadpool/pthreadpool/internal/callstack"

// LegacyCreate is legacy_pthreadpool_create. Like it, it returns nil on error,
// and loops on nil run serially. [New] tells the cause.
func LegacyCreate(threads int) *Pool {
	p, err := New(WithThreads(threads))
	if err != nil {
		return nil
	}
	return p
}

// LegacyGetThreadsCount is legacy_pthreadpool_get_threads_count.
func LegacyGetThreadsCount(p *Pool) int { return p.Threads() }

// LegacyDestroy is legacy_pthreadpool_destroy: [Pool.Close] with no result.
func LegacyDestroy(p *Pool) { _ = p.Close() }

// LegacyCompute1D is legacy_pthreadpool_compute_1d: [Pool.Compute1D] with C's
// argument order, and a typed argument in place of void*.
//
// As caffe2 promises, Legacy loops on one pool take turns, and the end of one
// happens before the start of the next. One inside a kernel does not wait.
func LegacyCompute1D[A any](p *Pool, function func(A, int), argument A, rangeI int, flags ...Flags) {
	if p.takeLegacyTurn(function != nil) {
		defer p.legacyTurn.leave()
	}
	run(p, &loop1D[A]{function: function, argument: argument}, count1D(true, rangeI), flags)
}

// LegacyParallelize1D is legacy_pthreadpool_parallelize_1d. Unlike caffe2's, it
// obeys its flags.
func LegacyParallelize1D[A any](p *Pool, function func(A, int), argument A, rangeI int, flags Flags) {
	LegacyCompute1D(p, function, argument, rangeI, flags)
}

// LegacyCompute1DTiled is legacy_pthreadpool_compute_1d_tiled; see
// [LegacyCompute1D] and [Pool.Compute1DTiled].
func LegacyCompute1DTiled[A any](p *Pool, function func(A, int, int), argument A, rangeI, tileI int, flags ...Flags) {
	if p.takeLegacyTurn(function != nil) {
		defer p.legacyTurn.leave()
	}
	(&tiled1D[A]{function: function, argument: argument}).start(p, rangeI, tileI, flags)
}

// LegacyCompute2D is legacy_pthreadpool_compute_2d; see [LegacyCompute1D] and
// [Pool.Compute2D].
func LegacyCompute2D[A any](p *Pool, function func(A, int, int), argument A, rangeI, rangeJ int, flags ...Flags) {
	if p.takeLegacyTurn(function != nil) {
		defer p.legacyTurn.leave()
	}
	(&loop2D[A]{function: function, argument: argument}).start(p, rangeI, rangeJ, flags)
}

// LegacyCompute2DTiled is legacy_pthreadpool_compute_2d_tiled; see
// [LegacyCompute1D] and [Pool.Compute2DTiled].
func LegacyCompute2DTiled[A any](p *Pool, function func(A, int, int, int, int), argument A,
	rangeI, rangeJ, tileI, tileJ int, flags ...Flags,
) {
	if p.takeLegacyTurn(function != nil) {
		defer p.legacyTurn.leave()
	}
	(&tiled2D[A]{function: function, argument: argument}).start(p, rangeI, rangeJ, tileI, tileJ, flags)
}

// LegacyCompute3DTiled is legacy_pthreadpool_compute_3d_tiled; see
// [LegacyCompute1D] and [Pool.Compute3DTiled].
func LegacyCompute3DTiled[A any](p *Pool, function func(A, int, int, int, int, int, int), argument A,
	rangeI, rangeJ, rangeK, tileI, tileJ, tileK int, flags ...Flags,
) {
	if p.takeLegacyTurn(function != nil) {
		defer p.legacyTurn.leave()
	}
	(&tiled3D[A]{function: function, argument: argument}).start(p, rangeI, rangeJ, rangeK, tileI, tileJ, tileK, flags)
}

// LegacyCompute4DTiled is legacy_pthreadpool_compute_4d_tiled; see
// [LegacyCompute1D] and [Pool.Compute4DTiled].
func LegacyCompute4DTiled[A any](p *Pool, function func(A, int, int, int, int, int, int, int, int), argument A,
	rangeI, rangeJ, rangeK, rangeL, tileI, tileJ, tileK, tileL int, flags ...Flags,
) {
	if p.takeLegacyTurn(function != nil) {
		defer p.legacyTurn.leave()
	}
	(&tiled4D[A]{function: function, argument: argument}).
		start(p, rangeI, rangeJ, rangeK, rangeL, tileI, tileJ, tileK, tileL, flags)
}

// takeLegacyTurn reports whether the caller holds the turn and must leave it.
func (p *Pool) takeLegacyTurn(hasFunction bool) bool {
	if !hasFunction {
		panic(errNilFunction)
	}
	return p != nil && p.legacyTurn.enter(callstack.Kernel|callstack.Hook)
}
