package profile

import (
	"context"
	"runtime/trace"
	"sync"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/pool"
	"github.com/pthreadpool/pthreadpool/internal/sched"
)

// recorder times each loop of a pool, and adds it to its row.
type recorder struct {
	begun, ended atomic.Uint64 // counts of loops, which tell whether a loop overlapped another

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
	description := l.Body.Describe(l.Job.Tiles)
	c := call{
		tiles: l.Job.Tiles, kernelCalls: kernelCalls(description, l.Job.Tiles), merged: l.Job.Kind.Merged(),
		threads: s.ThreadsFor(l.Job), turnWait: l.Pool.TurnWait(),
	}
	row := r.rowOf(description, c.merged)

	body := newTimedBody(l.Body, min(s.Threads, c.tiles))
	if trace.IsEnabled() {
		body.task, body.region = r.traceTask(), row.name()
		defer trace.StartRegion(body.task, body.region).End()
	}
	l.Body = body
	number := r.begun.Add(1)
	alone := r.ended.Load() == number-1
	defer r.ended.Add(1)

	c.asleep = !s.Awake(c.places())
	body.start = now()
	panicked, err := l.Next()
	c.length = now() - body.start
	c.alone = alone && r.begun.Load() == number
	r.add(row, c, usageOf(body.places))
	body.release()
	return panicked, err
}

func (r *recorder) rowOf(key sched.Description, merged bool) *row {
	r.mu.Lock()
	defer r.mu.Unlock()
	found := r.rows[key]
	if found == nil && r.shapes[key.Kernel] >= maxShapes {
		key = sched.Description{Kernel: key.Kernel, InC: key.InC, Form: key.Form}
		found = r.rows[key]
	}
	if found == nil {
		found = &row{description: key, name: namer(key), merged: merged}
		r.rows[key] = found
		r.shapes[key.Kernel]++
	}
	return found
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
