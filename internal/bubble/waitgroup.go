package bubble

import "sync"

// WaitGroup is like sync.WaitGroup, but its work may begin in different bubbles or in none, which a
// sync.WaitGroup forbids. While a goroutine waits for work of its own bubble, that bubble's clock runs.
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

// insideWork is a piece of work that began in a bubble.
type insideWork struct {
	group   *WaitGroup
	bubble  string
	done    chan struct{} // goroutines of the same bubble wait on this, which lets its clock run
	running sync.RWMutex  // all other goroutines wait on this, since they must not touch done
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
