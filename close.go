package pthreadpool

import (
	"errors"
	"sync"

	"github.com/pthreadpool/pthreadpool/internal/callstack"
	"github.com/pthreadpool/pthreadpool/internal/threads"
)

// workers is the part of a Pool that its cleanup needs. Nothing in it leads
// back to the Pool, which can thus be collected.
type workers struct {
	source    threads.Source
	closing   sync.Once
	closeOnce sync.Once
	closeErr  error
}

// Close ends the workers. Loops that are running finish, and later ones run on
// their callers. It waits for any [Pool.Lend] to end, and the end of every
// worker happens before it returns.
//
// The exception is where that could be a wait for itself: in a thread hook or
// callback, or in a kernel, a Lend or a call from C while this pool is running a
// loop or is lent. There Close returns at once, and finishes later.
//
// Close may be called again. It fails for [Default]'s pool, and reports hooks
// and callbacks that panicked.
func (p *Pool) Close() error {
	switch {
	case p.schedulerOrNil() == nil:
		return nil
	case p.isDefault:
		return errors.New("pthreadpool: the default pool is shared and cannot be closed; use New for one of your own")
	}
	p.cleanup.Stop()
	p.scheduler.Suspend()
	marks := callstack.Hook
	if p.scheduler.Busy() {
		marks |= callstack.Kernel
	}
	if p.loans.Load() > 0 {
		marks |= callstack.Kernel | callstack.Lend | callstack.CCallback
	}
	if callstack.Inside(marks) {
		p.workers.closeLater()
		return nil
	}
	return p.workers.close()
}

func (w *workers) closeLater() {
	w.closing.Do(func() {
		go func() { _ = w.close() }() // a later Close still gets the error
	})
}

func (w *workers) close() error {
	w.closeOnce.Do(func() { w.closeErr = w.source.Close() })
	return w.closeErr
}
