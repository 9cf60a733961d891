package sched

import (
	"context"
	"iter"
	"runtime/pprof"
)

// Contexts is a list of contexts, the end of any of which stops a loop. The zero
// value is empty.
type Contexts struct {
	first context.Context
	rest  *Contexts
}

// With returns c with ctx in front. The result points to c, which may be nil.
func (c *Contexts) With(ctx context.Context) Contexts { return Contexts{ctx, c} }

// Empty reports whether the list has no context.
func (c *Contexts) Empty() bool { return c == nil || c.first == nil }

// All yields the contexts in order.
func (c *Contexts) All() iter.Seq[context.Context] {
	return func(yield func(context.Context) bool) {
		for at := c; !at.Empty() && yield(at.first); {
			at = at.rest
		}
	}
}

// Err is that of the first context that has ended.
func (c *Contexts) Err() error {
	for ; !c.Empty(); c = c.rest {
		if err := c.first.Err(); err != nil {
			return err
		}
	}
	return nil
}

// CanEnd reports whether Err may ever be other than nil.
func (c *Contexts) CanEnd() bool {
	for ; !c.Empty(); c = c.rest {
		if c.first.Done() != nil {
			return true
		}
	}
	return false
}

// Await calls wait with a channel that is closed once any of the contexts ends.
func (c *Contexts) Await(wait func(done <-chan struct{})) {
	switch {
	case c.Empty():
		wait(nil)
	case c.rest.Empty():
		wait(c.first.Done())
	default:
		joined, cancel := context.WithCancel(context.Background())
		defer cancel()
		for ; !c.Empty(); c = c.rest {
			defer context.AfterFunc(c.first, cancel)()
		}
		wait(joined.Done())
	}
}

// Labelled returns the first context that has profiler labels, or nil if none has.
func (c *Contexts) Labelled() context.Context {
	for ; !c.Empty(); c = c.rest {
		found := false
		pprof.ForLabels(c.first, func(_, _ string) bool {
			found = true
			return false
		})
		if found {
			return c.first
		}
	}
	return nil
}

func (c *Contexts) setLabels() {
	labelled := c.Labelled()
	if labelled != nil {
		pprof.SetGoroutineLabels(labelled)
	}
}

func clearLabels() { pprof.SetGoroutineLabels(context.Background()) }
