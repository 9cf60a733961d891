package pool

import (
	"time"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// Turn is a Legacy call's hold on its pool. The zero value holds nothing.
type Turn struct {
	pool       *Pool
	mark       *marks.Mark
	leaveQueue func() // in a bubble
}

// TakeTurn waits, holding no thread, until no other Legacy call has the turn. It goes
// without if that could be a wait for itself, or once a context of p's has ended.
func (p *Pool) TakeTurn() Turn {
	switch {
	case p.Base() == nil:
		return Turn{}
	case p.core != nil && p.core.simulated && p.insideOwnKernel():
		return Turn{} // to the race detector, the lock would order the outer loop's tiles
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
	mark.Waited = waited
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

// tryWait calls wait, unless that could be a wait for itself. A kernel of this pool may
// hold a lock that the kernels of the loop with the turn need.
func (p *Pool) tryWait(wait func()) {
	if !p.insideOwnKernel() {
		marks.Wait(marks.Turn, &p.Base().identity, wait)
	}
}

func (p *Pool) awaitTurn() (taken bool) {
	p.contexts.Await(func(done <-chan struct{}) { taken = p.Base().turn.lock(done) })
	return taken
}

// End gives the turn up. It must be called on the goroutine that took it.
func (t Turn) End() {
	if t.pool != nil {
		t.mark.Leave()
		t.pool.turn.unlock()
	}
	if t.leaveQueue != nil {
		t.leaveQueue()
	}
}
