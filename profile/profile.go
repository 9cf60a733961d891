// Package profile records a pool's loops, and says which of them waste time and why.
//
//	recording := profile.Start(pool)
//	runNetwork(pool)
//	fmt.Print(recording.Stop())
//
// While a recording and [runtime/trace] are both on, each loop is a region with its kernel's name,
// on the goroutine that called it. So is each stay of a worker in it.
package profile

import (
	"context"
	"runtime/trace"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/fault"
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
// A recorded loop costs a few hundred nanoseconds more, and may allocate. The recording's memory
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
	return r.recorder.stop()
}

type recorder struct {
	begun, ended atomic.Uint64 // loops

	mu      sync.Mutex
	stopped bool
	rows    map[pool.Description]*row
	shapes  map[uintptr]int // how many rows each kernel has
}

// maxShapes bounds a kernel's rows. Its further shapes share one.
const maxShapes = 64

// RunLoop implements pool.Interceptor.
func (r *recorder) RunLoop(l pool.Loop) (*fault.PanicError, error) {
	row := r.rowOf(l)
	s := l.Pool.Scheduler()
	call := call{tiles: l.Job.Tiles, threads: s.ThreadsFor(l.Job), turnWait: l.Pool.TurnWait()}
	call.asleep = !s.Awake(min(call.threads, call.tiles))

	body := newTimedBody(l.Body, min(s.Threads, call.tiles))
	if trace.IsEnabled() {
		body.region = row.kernel.name()
		defer trace.StartRegion(context.Background(), body.region).End()
	}
	l.Body = body
	number := r.begun.Add(1)
	alone := r.ended.Load() == number-1
	defer r.ended.Add(1)

	body.start = time.Now()
	panicked, err := l.Next()
	call.length = time.Since(body.start)
	call.alone = alone && r.begun.Load() == number
	r.add(row, call, body.places)
	body.release()
	return panicked, err
}

func (r *recorder) rowOf(l pool.Loop) *row {
	key := l.Body.Describe(l.Job.Tiles)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.rows[key] == nil && r.shapes[key.Kernel] >= maxShapes {
		key = pool.Description{Kernel: key.Kernel, InC: key.InC, Form: key.Form}
	}
	found := r.rows[key]
	if found == nil {
		found = &row{description: key, kernel: newKernel(key), merged: l.Job.Kind.Merged()}
		r.rows[key] = found
		r.shapes[key.Kernel]++
	}
	return found
}

func (r *recorder) add(row *row, c call, places []place) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.stopped {
		row.add(c, places)
	}
}

func (r *recorder) stop() Report {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stopped = true
	var rows []*row
	for _, row := range r.rows {
		if row.calls > 0 {
			rows = append(rows, row)
		}
	}
	return newReport(rows)
}
