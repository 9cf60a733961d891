package bubble

import "sync"

// WaitGroup counts work that begins in any bubble or in none, which a sync.WaitGroup
// must not mix. A bubble's clock runs while it waits for its own work.
type WaitGroup struct {
	outside sync.WaitGroup
	inside  sync.Map // a set of *insideWork
}

// Work is what a WaitGroup waits for. The goroutine that added it calls Done.
type Work interface{ Done() }

// Add counts one piece of work.
func (g *WaitGroup) Add() Work {
	if !Inside() {
		g.outside.Add(1)
		return &g.outside
	}
	work := &insideWork{group: g, bubble: name(), done: make(chan struct{})}
	work.running.Lock()
	g.inside.Store(work, nil)
	return work
}

// Wait returns once the work that was added before it is done.
func (g *WaitGroup) Wait() {
	g.outside.Wait()
	for work := range g.inside.Range {
		work.(*insideWork).wait()
	}
}

type insideWork struct {
	group   *WaitGroup
	bubble  string
	done    chan struct{} // for that bubble's goroutines
	running sync.RWMutex  // for all others
}

func (w *insideWork) Done() {
	w.group.inside.Delete(w)
	close(w.done)
	w.running.Unlock()
}

func (w *insideWork) wait() {
	if name() == w.bubble {
		<-w.done
		return
	}
	w.running.RLock()
	defer w.running.RUnlock()
}
