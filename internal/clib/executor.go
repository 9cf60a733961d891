package clib

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/background"
	"github.com/pthreadpool/pthreadpool/internal/bubble"
)

// Executor brings the tasks of a Google fork's pool to Go, through a pipe. The thread that
// starts a C loop must not call Go with them: it may be in a function that is marked
// nocallback, and the runtime could clone threads from it, floating-point mode and all.
type Executor struct {
	post   func(task func())
	inbox  *inbox
	pinner runtime.Pinner

	mu             sync.Mutex // held to open the pipe, and to read it
	reader, writer *os.File
	readerFD       int
	watcher        sync.WaitGroup
}

// inbox is struct gopool_inbox.
type inbox struct {
	pending atomic.Int32 // counts a task from before it is written until it has been posted
	writer  int32
}

// NewExecutor returns one that hands tasks to post, which must not block.
func NewExecutor(post func(task func())) *Executor { return &Executor{post: post, inbox: new(inbox)} }

// Open must succeed before the pool's first C loop. It may be called again.
func (e *Executor) Open() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.reader != nil {
		return nil
	}
	return bubble.Call(e.open)
}

func (e *Executor) open() error {
	reader, writer, err := os.Pipe()
	if err != nil {
		return fmt.Errorf("pthreadpool: a lent pool needs two file descriptors: %w", err)
	}
	raw, err := reader.SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) { e.readerFD = int(fd) })
	}
	if err == nil {
		err = reader.SetReadDeadline(time.Time{}) // fails if the runtime could not add the pipe to its poller
	}
	if err != nil {
		err = fmt.Errorf("pthreadpool: a lent pool cannot watch its pipe: %w", err)
		return errors.Join(err, reader.Close(), writer.Close())
	}
	e.reader, e.writer = reader, writer
	e.inbox.writer = int32(writer.Fd()) // which also makes a write wait for room
	watch := func() {
		pprof.SetGoroutineLabels(context.Background()) // or it would keep the first lender's
		_ = raw.Read(func(uintptr) (done bool) {       // ends only when the pipe is closed
			e.mu.Lock()
			defer e.mu.Unlock()
			e.collect()
			return false
		})
	}
	e.watcher.Go(func() { background.Run(watch) })
	return nil
}

// Pending reports whether a task is on its way to post.
func (e *Executor) Pending() bool { return e.inbox.pending.Load() > 0 }

// Poll posts the pending tasks sooner than the watcher would, which needs an idle processor.
func (e *Executor) Poll() {
	if e.Pending() && e.mu.TryLock() {
		defer e.mu.Unlock()
		e.collect()
	}
}

func (e *Executor) collect() {
	for e.Pending() {
		task := cReadTask(e.readerFD)
		if task == nil {
			return // the write is still to come, and will wake the watcher
		}
		e.post(task)
		e.inbox.pending.Add(-1)
	}
}

// close follows the pool's destruction, after which no task is pending.
func (e *Executor) close() {
	e.pinner.Unpin()
	if e.reader != nil {
		_, _ = e.reader.Close(), e.writer.Close() // nothing is left in it to lose
		e.watcher.Wait()
	}
}
