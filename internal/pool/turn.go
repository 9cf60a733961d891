package pool

import (
	"runtime"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/policy"
)

// Turn is the right to run one Legacy loop on a pool. A loop that goes ahead without the turn has the
// zero Turn.
type Turn struct {
	pool       *Pool
	mark       *marks.Mark
	leaveQueue func() // leaves the queue of the caller's synctest bubble; nil outside one
}

// TakeTurn waits, without blocking a thread, until no other Legacy call has the turn. It returns the
// zero Turn if the wait could deadlock, or once a context of p has ended.
func (p *Pool) TakeTurn() Turn {
	switch {
	case p.Base() == nil:
		return Turn{}
	case p.core != nil && p.core.simulated && p.insideOwnKernel():
		// The race detector would take the lock as ordering the outer loop's tiles, and so
		// miss the races that package pooltest is looking for.
		return Turn{}
	case bubble.Inside():
		return p.takeTurnInBubble()
	}
	return p.takeTurn()
}

func (p *Pool) takeTurnInBubble() Turn {
	leave := p.queueInBubble(&p.Base().identity, p.tryWait)
	if leave == nil {
		return Turn{}
	}
	turn := p.takeTurn()
	if turn.pool == nil {
		leave()
	} else {
		turn.leaveQueue = leave
	}
	return turn
}

func (p *Pool) takeTurn() Turn {
	base := p.Base()
	taken := base.turn.tryLock()
	var waited time.Duration
	if !taken {
		start := time.Now()
		p.tryWait(func() { taken = p.awaitTurn() })
		waited = time.Since(start)
	}
	if !taken {
		return Turn{}
	}
	mark := marks.Enter(marks.Turn, &base.identity)
	mark.Waited, mark.GiveWayAfter = waited, false
	return Turn{pool: base, mark: mark}
}

// TurnWait is how long the calling goroutine waited for the turn of the loop that it is starting.
func (p *Pool) TurnWait() time.Duration {
	mark := marks.Innermost(marks.Turn, &p.Base().identity)
	if mark == nil {
		return 0
	}
	return mark.Waited
}

// tryWait calls wait, which waits for the turn, unless that could deadlock. It never waits inside a
// kernel of the same pool: that kernel may hold a lock, and the loop that has the turn may need it.
func (p *Pool) tryWait(wait func()) {
	if !p.insideOwnKernel() {
		marks.Wait(marks.Turn, &p.Base().identity, wait)
	}
}

func (p *Pool) awaitTurn() (taken bool) {
	p.contexts.Await(func(done <-chan struct{}) { taken = p.Base().turn.lock(done) })
	return taken
}

// End gives up the turn. It must be called on the goroutine that took the turn.
func (t Turn) End() {
	giveWay := false
	if t.pool != nil {
		giveWay = t.mark.GiveWayAfter
		t.mark.Leave()
		t.pool.turn.unlock()
	}
	if t.leaveQueue != nil {
		t.leaveQueue()
	}
	if giveWay {
		giveWayAfterTurn()
	}
}

// giveWayAfterTurn comes after the loop, so it must see to a floating-point mode itself; see cpu.FloatMode.
func giveWayAfterTurn() {
	if cpu.CurrentFloatMode() != 0 {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
	}
	policy.GiveWayAsCaller()
}
