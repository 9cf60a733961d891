//go:build cgo && unix

package legacyabi

import (
	"context"
	"runtime/pprof"
	"slices"
	"strings"

	"github.com/pthreadpool/pthreadpool/internal/pool"
)

// viewSettings is everything but the pool that decides how the loops on a handle behave. It is
// comparable, and a pool's views with equal settings share one handle.
type viewSettings struct {
	threads      int    // the pool's full count
	limit        int    // from WithLimit; 0 for no limit
	concurrent   bool   // the handle is from ConcurrentHandle
	doneChannels any    // a doneList of the contexts that can end, or nil if none can
	labels       string // the profiler labels' keys and values, each followed by separator
}

// doneList is a linked list of the Done channels of contexts. Its links are interface values, so that
// two lists with the same channels are equal. Pointers would be compared by address, and slices
// cannot be compared at all.
type doneList struct {
	done <-chan struct{}
	rest any // another doneList, or nil
}

const separator = "\x00\xff"

func settingsOf(view *pool.Pool, concurrent bool) viewSettings {
	s := viewSettings{threads: view.Base().Threads(), limit: view.Limit(), concurrent: concurrent}
	for ctx := range view.Contexts().All() {
		done := ctx.Done()
		if done != nil {
			s.doneChannels = doneList{done, s.doneChannels}
		}
	}
	labelled := view.Contexts().Labelled()
	if labelled != nil {
		pprof.ForLabels(labelled, func(key, value string) bool {
			s.labels += key + separator + value + separator
			return true
		})
	}
	return s
}

// newView returns a view of base with the settings s, whose loops stop with the given contexts.
func (s viewSettings) newView(base *pool.Pool, cancellers []context.Context) *pool.Pool {
	view := base.WithLimit(s.limit)
	for _, ctx := range slices.Backward(cancellers) {
		view = view.WithContext(withoutValues{ctx})
	}
	if s.labels != "" {
		words := strings.Split(s.labels, separator)
		pairs := words[:len(words)&^1] // drops the empty word after the last separator
		view = view.WithContext(pprof.WithLabels(context.Background(), pprof.Labels(pairs...)))
	}
	return view
}

// withoutValues hides a context's values, among which are its profiler labels.
type withoutValues struct{ context.Context }

func (withoutValues) Value(any) any { return nil }

// cancellersOf returns the result of cancellerOf for each context of the view that can end.
func cancellersOf(view *pool.Pool) (cancellers []context.Context) {
	for ctx := range view.Contexts().All() {
		if ctx.Done() != nil {
			cancellers = append(cancellers, cancellerOf(ctx))
		}
	}
	return cancellers
}

// cancellerOf returns the ancestor that ctx has its Done channel from, or else ctx itself. A request's
// context may be the program's with some values added, and a handle must not keep those values.
//
// Package context finds that ancestor by a call of Value, whenever it makes a child of a context. So this
// makes a child, only to see the result of that call.
func cancellerOf(ctx context.Context) context.Context {
	finder := &cancellerFinder{Context: ctx, found: ctx}
	_, cancel := context.WithCancel(finder)
	cancel()
	return finder.found
}

type cancellerFinder struct {
	context.Context
	found context.Context
}

func (f *cancellerFinder) Value(key any) any {
	value := f.Context.Value(key)
	ancestor, isContext := value.(context.Context)
	if isContext && ancestor.Done() == f.Done() {
		f.found = ancestor
	}
	return value
}
