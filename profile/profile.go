// Package profile records a pool's loops, and says which of them waste time and why.
//
//	recording := profile.Start(pool)
//	runNetwork(pool)
//	fmt.Print(recording.Stop())
//
// While a recording and [runtime/trace] are both on, each loop is a trace region on the goroutine that
// called it, named after its kernel. Each run of consecutive tiles on another thread is such a region
// too. The regions belong to a task named "pthreadpool". To see their timeline in go tool trace, open
// "User-defined tasks", click that task's count, and then click "goroutine view".
package profile

import (
	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/pool"
	"github.com/pthreadpool/pthreadpool/internal/sched"
)

// Recording collects measurements of one pool's loops, from Start to Stop.
type Recording struct {
	recorder *recorder
	remove   func()
}

// Start records the loops of a pool until Stop. Given a view, it records the pool behind the view. The
// recording includes the loops of all the pool's views and legacyabi handles, but not C loops inside
// Lend. On a nil pool it stays empty. Recordings may overlap.
//
// To measure a loop's speed-up, the recording runs a few of its calls on one thread: today the 4th, the 8th,
// the 16th and so on, until they have taken a second together.
//
// A recorded loop may allocate, and today takes about half a microsecond longer. The recording's memory
// grows with the number of kernels, and not with the number of loops.
func Start(p *pthreadpool.Pool) *Recording {
	r := &recorder{rows: map[sched.Description]*row{}, shapes: map[uintptr]int{}}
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
