package inference

import (
	"errors"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/pool"
)

// Close gives up on runs that have stood still for stalledChecks checks in a row.
const (
	checkInterval = 250 * time.Millisecond
	stalledChecks = 8
)

var errStalled = errors.New("inference: Close gave up waiting for a run, since no operator has begun or ended and no loop " +
	"has run for 2 s; it finishes once the runs end. If an operator waits for its context, end that before Close")

// Close makes later runs fail, waits for those in progress, and ends the pools' threads.
// Until then the runs have both pools, and their operators may still Lend and run other
// sessions of e. To cut them short, end their contexts first.
//
// If the runs stand still, Close returns an error that says so, and finishes once they end.
// They stand still if for about 2 s no operator begins or ends, and the intra-op pool runs
// no loop and is not lent. So an operator that waits for its context cannot hang a program
// that ends the context after Close.
//
// Where it would wait for itself, Close returns at once and finishes later: inside an
// operator, a kernel, a Lend or a hook of these pools, or where one of those is waiting for
// the caller, as in [pthreadpool.Pool.Close]. A goroutine that an operator starts is not
// inside it. Close may be called again.
func (e *Environment) Close() (err error) {
	if e.IntraOp() == nil {
		return nil
	}
	e.mu.Lock()
	e.closed.Store(true)
	e.mu.Unlock()
	finished := false
	const everyUse = marks.Operator | marks.Kernel | marks.Worker | marks.Loan | marks.Hook
	marks.Wait(everyUse, e.owner, func() {
		err = e.awaitRuns()
		if err == nil {
			finished, err = true, e.closePools()
		}
	})
	if !finished {
		e.closingLater.Do(func() { go e.closeAfterRuns() })
	}
	return err
}

// awaitRuns fails if the runs stand still.
func (e *Environment) awaitRuns() error {
	ended := make(chan struct{})
	go func() {
		e.runs.Wait()
		close(ended)
	}()
	var last activity
	for stalled := 0; stalled < stalledChecks; stalled++ {
		select {
		case <-ended:
			return nil
		case <-time.After(checkInterval):
		}
		now := e.activity()
		if now != last || now.busy {
			last, stalled = now, -1
		}
	}
	return errStalled
}

// activity differs from one moment to the next, or is busy, while the runs get on.
type activity struct {
	operatorEvents, loops, loans uint64
	busy                         bool
}

func (e *Environment) activity() activity {
	stats := e.intraOp.Stats()
	loans, lent := (*pool.Pool)(e.intraOp).Loans()
	return activity{e.operatorEvents.Load(), stats.Loops, loans, stats.RunningLoops > 0 || lent}
}

func (e *Environment) closeAfterRuns() {
	e.runs.Wait()
	_ = e.closePools() // a later Close still gets the error
}

func (e *Environment) closePools() error {
	e.closing.Do(func() {
		e.cleanup.Stop()
		e.closeErr = errors.Join(e.interOp.close(), e.intraOp.Close())
	})
	return e.closeErr
}
