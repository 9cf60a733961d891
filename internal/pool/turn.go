package pool

import "github.com/pthreadpool/pthreadpool/internal/marks"

// Turn is a Legacy call's hold on its pool. The zero value holds nothing.
type Turn struct {
	pool *Pool
	mark *marks.Mark
}

// TakeTurn waits, holding no thread, until no other Legacy call has the turn. It goes
// without if that could be a wait for itself, or once a context of p's has ended.
func (p *Pool) TakeTurn() Turn {
	base := p.Base()
	if base == nil {
		return Turn{}
	}
	taken := base.turn.TryLock()
	// A kernel of this pool may hold a lock that the kernels of the loop with the turn need.
	if !taken && !p.insideOwnKernel() {
		marks.Wait(marks.Turn, &base.identity, func() { taken = p.awaitTurn() })
	}
	if !taken {
		return Turn{}
	}
	return Turn{base, marks.Enter(marks.Turn, &base.identity)}
}

func (p *Pool) awaitTurn() (taken bool) {
	turn := &p.Base().turn
	if !p.contexts.CanEnd() {
		turn.Lock()
		return true
	}
	// A wait for a mutex cannot be cancelled, so another goroutine does the waiting.
	p.contexts.Await(func(done <-chan struct{}) {
		handOver, abandoned := make(chan struct{}), make(chan struct{})
		go func() {
			turn.Lock()
			select {
			case handOver <- struct{}{}:
			case <-abandoned:
				turn.Unlock()
			}
		}()
		select {
		case <-handOver:
			taken = true
		case <-done:
			close(abandoned)
		}
	})
	return taken
}

// End gives the turn up. It must be called on the goroutine that took it.
func (t Turn) End() {
	if t.pool != nil {
		t.mark.Leave()
		t.pool.turn.Unlock()
	}
}
