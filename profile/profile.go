// Package profile records a pool's loops, and says which of them waste time and why.
//
//	recording := profile.Start(pool)
//	runNetwork(pool)
//	fmt.Print(recording.Stop())
//
// While a recording and [runtime/trace] are both on, each loop is a region with its kernel's name,
// on the goroutine that called it. So is each run of consecutive tiles that a helper takes. The
// regions belong to a task named "pthreadpool". For their timeline, open "User-defined tasks" in
// go tool trace, then that task's count, and then its "goroutine view".
package profile

import (
	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/pool"
)

// Recording is the loops of one pool from Start to Stop.
type Recording struct {
	recorder *recorder
	remove   func()
}

// Start records the loops of the pool, or of the pool that it is a view of, until Stop. That
// includes the loops of all views and of legacyabi's handles, but not C loops inside Lend. A nil
// pool has none to record. Recordings may overlap.
//
// A recorded loop costs about half a microsecond more, and may allocate. The recording's memory
// grows with the number of kernels, and not with the number of loops.
func Start(p *pthreadpool.Pool) *Recording {
	r := &recorder{rows: map[pool.Description]*row{}, shapes: map[uintptr]int{}}
	return &Recording{recorder: r, remove: (*pool.Pool)(p).Intercept(r)}
}

// Stop ends the recording, and reports on the loops that began and ended during it. It may be
// called again, and then returns the same report.
func (r *Recording) Stop() Report {
	if r == nil || r.recorder == nil {
		return nil
	}
	r.remove()
	return newReport(r.recorder.stop())
}
