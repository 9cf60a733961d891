package profile

import (
	"context"
	"runtime"
	"runtime/trace"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/loopname"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/pool"
	"github.com/pthreadpool/pthreadpool/internal/sched"
)

// recorder times each loop of a pool, and adds it to its row.
type recorder struct {
	begun, ended atomic.Uint64 // counts of loops, which tell whether a loop overlapped another
	lastEnd      atomic.Int64  // when the latest loop ended

	// A sample's caller has a mark of this owner, so that the loops inside it run on one thread too.
	sampleOwner    marks.Owner
	samplesRunning atomic.Int32

	mu      sync.Mutex
	stopped bool
	rows    map[sched.Description]*row
	shapes  map[uintptr]int // how many rows each kernel has
	task    context.Context // nil until a loop is traced
	endTask func()
}

// maxShapes bounds the rows of one kernel. All its further shapes share one more row.
const maxShapes = 64

// RunLoop implements pool.Interceptor.
func (r *recorder) RunLoop(l pool.Loop) (*fault.PanicError, error) {
	s := l.Pool.Scheduler()
	description := sched.Describe(l.Body, l.Job.Tiles)
	c := call{
		tiles: l.Job.Tiles, kernelCalls: kernelCalls(description, l.Job.Tiles), merged: l.Job.Kind.Merged(),
		threads: s.ThreadsFor(l.Job), turnWait: l.Pool.TurnWait(),
	}
	row, wantsSample := r.begin(description, c)
	c.isSample = c.places() > 1 && (wantsSample || r.insideSample())
	if c.isSample {
		l.Job.Limit = 1
		r.samplesRunning.Add(1)
		defer r.samplesRunning.Add(-1)
		defer marks.Enter(marks.Kernel, &r.sampleOwner).Leave()
	}

	body := newTimedBody(l.Body, min(s.Threads, c.tiles))
	if trace.IsEnabled() {
		body.task, body.region = r.traceTask(), row.name()
		defer trace.StartRegion(body.task, body.region).End()
	}
	l.Body = body
	number := r.begun.Add(1)
	alone := r.ended.Load() == number-1
	defer r.ended.Add(1)

	countsCallsOfC := c.isSample && !description.InC
	if countsCallsOfC {
		c.callsOfC = -runtime.NumCgoCall()
	}
	asleep := !s.Awake(c.places())
	body.start = now()
	c.sleptForWantOfSection = asleep && s.SectionWouldBridge(body.start-time.Duration(r.lastEnd.Load()))
	panicked, err := l.Next()
	c.length = now() - body.start
	r.lastEnd.Store(int64(body.start + c.length))
	if countsCallsOfC {
		c.callsOfC += runtime.NumCgoCall()
	}
	c.alone = alone && r.begun.Load() == number
	r.add(row, c, usageOf(body.places))
	body.release()
	return panicked, err
}

func (r *recorder) insideSample() bool {
	return r.samplesRunning.Load() > 0 && marks.Inside(marks.Kernel, &r.sampleOwner)
}

// begin returns a call's row, and reports whether the call should be one of that row's samples.
func (r *recorder) begin(key sched.Description, c call) (found *row, wantsSample bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	found = r.rows[key]
	if found == nil && r.shapes[key.Kernel] >= maxShapes {
		key = sched.Description{Kernel: key.Kernel, InC: key.InC, Form: key.Form}
		found = r.rows[key]
	}
	if found == nil {
		found = &row{description: key, name: loopname.Kernel(key), merged: c.merged}
		r.rows[key] = found
		r.shapes[key.Kernel]++
	}
	return found, c.places() > 1 && found.wantsSample()
}

// traceTask returns the task that the regions belong to. They need one, because go tool trace draws a
// timeline only for the regions of a task. The task is made on first use and not in Start, since a
// trace that began after Start would lack the task's name.
func (r *recorder) traceTask() context.Context {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped {
		return context.Background()
	}
	if r.task == nil {
		ctx, task := trace.NewTask(context.Background(), "pthreadpool")
		r.task, r.endTask = ctx, task.End
	}
	return r.task
}

func (r *recorder) add(row *row, c call, u usage) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.stopped {
		row.add(c, u)
	}
}

// stop returns the rows that have calls. They no longer change.
func (r *recorder) stop() (rows []*row) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.stopped && r.task != nil {
		r.endTask()
	}
	r.stopped = true
	for _, row := range r.rows {
		if row.calls > 0 {
			rows = append(rows, row)
		}
	}
	return rows
}
