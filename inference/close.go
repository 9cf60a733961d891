package inference

import (
	"errors"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/pool"
)

// Close checks for progress at each checkInterval, and gives up after stalledChecks checks in a row
// without any.
const (
	checkInterval = 250 * time.Millisecond
	stalledChecks = 8
)

var errStalled = errors.New("inference: Close gave up waiting for a run, since no operator has begun or ended and no loop " +
	"has run for 2 s; it finishes once the runs end. If an operator waits for its context, end that before Close")

// Close makes later runs fail, waits for the runs in progress, and ends the pools' threads. The runs in
// progress keep both pools, and their operators may still call Lend and run other sessions of e. To cut
// them short, end their contexts first.
//
// If the runs stall, Close returns an error that says so, and finishes in the background once they end.
// They have stalled if for a while (today about 2 s) no operator begins or ends, and the intra-op pool
// runs no loop and is not lent. So an operator that waits for its context cannot hang a program that
// ends the context only after Close.
//
// Where it would wait for itself, Close returns at once and finishes in the background, as
// [pthreadpool.Pool.Close] does. That happens inside an operator, a kernel, a Lend or a hook of these
// pools, and when one of those is waiting for Close's caller. A goroutine that an operator starts does
// not count as inside the operator. Close may be called again.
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

// awaitRuns waits until all runs have ended, or returns errStalled if they stop making progress.
func (e *Environment) awaitRuns() error {
	ended := make(chan struct{})
	go func() {
		e.runs.Wait()
		close(ended)
	}()
	var last activity
	for stalled := 0; stalled < stalledChecks; {
		select {
		case <-ended:
			return nil
		case <-time.After(checkInterval):
		}
		now := e.activity()
		if now != last || now.busy {
			last, stalled = now, 0
		} else {
			stalled++
		}
	}
	return errStalled
}

// activity is a snapshot of an environment's counters. The runs are making progress if two snapshots
// differ, or if busy is set.
type activity struct {
	operatorEvents, loops, loans uint64
	busy                         bool // a loop or a loan is in progress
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
