package sharing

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
	"github.com/pthreadpool/pthreadpool/internal/clib/loader"
)

// HasExecutor reports whether the library has the Google fork's interface for executors.
func HasExecutor() bool { return loader.Has(loader.CreateV2) }

// Executor receives the tasks of a pool of the Google fork, which makes one for each thread that a
// C loop wants. They come through a pipe, because the thread that starts the C loop must not call
// Go: it may be in a function that is marked nocallback, and the runtime could clone new threads
// from it, which would inherit its floating-point mode.
type Executor struct {
	post   func(task func())
	inbox  *inbox
	pinner runtime.Pinner

	mu             sync.Mutex // held to open the pipe, and to read it
	reader, writer *os.File
	readerFD       int
	watcher        sync.WaitGroup // the goroutine that waits for the pipe to have tasks
}

// inbox is the part of an Executor that C uses. It matches struct inbox in tasks.go.
type inbox struct {
	pending atomic.Int32 // counts a task from before it is written until it has been posted
	writer  int32        // the file descriptor that C writes tasks to
}

// NewExecutor returns an executor that hands tasks to post, which must not block.
func NewExecutor(post func(task func())) *Executor { return &Executor{post: post, inbox: new(inbox)} }

// Open makes the pipe, unless it exists. It must succeed before the pool's first C loop.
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
	e.inbox.writer = int32(writer.Fd()) // Fd also makes a write block while the pipe is full
	watch := func() {
		pprof.SetGoroutineLabels(context.Background()) // drops the labels of the goroutine that called Lend
		_ = raw.Read(func(uintptr) (done bool) {       // Read returns only once the pipe is closed
			e.mu.Lock()
			defer e.mu.Unlock()
			e.collect()
			return false
		})
	}
	e.watcher.Go(func() { background.Run(watch) })
	return nil
}

// Pending reports whether C has made a task that has not been posted yet.
func (e *Executor) Pending() bool { return e.inbox.pending.Load() > 0 }

// Poll posts the pending tasks. The watcher would do so later, since it runs only once a processor is idle.
func (e *Executor) Poll() {
	if e.Pending() && e.mu.TryLock() {
		defer e.mu.Unlock()
		e.collect()
	}
}

// close is called once the C pool has been destroyed, and so no task is pending.
func (e *Executor) close() {
	e.pinner.Unpin()
	if e.reader != nil {
		_, _ = e.reader.Close(), e.writer.Close() // the pipe is empty, so an error loses nothing
		e.watcher.Wait()
	}
}
