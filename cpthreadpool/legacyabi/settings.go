//go:build cgo && unix

package legacyabi

import (
	"context"
	"runtime/pprof"
	"strings"
	"weak"

	"github.com/pthreadpool/pthreadpool/internal/pool"
)

// viewSettings is everything that decides how the loops on a handle behave. It is comparable, and views
// with equal settings share one handle.
type viewSettings struct {
	base         weak.Pointer[pool.Pool] // weak, so that the table does not keep a closed pool alive
	limit        int                     // from WithLimit; 0 for no limit
	concurrent   bool                    // the handle is from ConcurrentHandle
	doneChannels any                     // a doneList of the contexts that can end, or nil if none can
	labels       string                  // the profiler labels' keys and values, each followed by separator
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
	s := viewSettings{base: weak.Make(view.Base()), limit: view.Limit(), concurrent: concurrent}
	for ctx := range view.Contexts().All() {
		done := ctx.Done()
		if done != nil {
			s.doneChannels = doneList{done, s.doneChannels}
		}
		if s.labels == "" { // a loop carries the labels of the latest context that has any
			pprof.ForLabels(ctx, func(key, value string) bool {
				s.labels += key + separator + value + separator
				return true
			})
		}
	}
	return s
}

// newView returns a view with the settings s, which were read from original. Many views may share the
// result, so it exposes none of their contexts' values except the labels in s.
func (s viewSettings) newView(original *pool.Pool) *pool.Pool {
	view := original.Base().WithLimit(s.limit)
	for ctx := range original.Contexts().All() {
		if ctx.Done() != nil {
			view = view.WithContext(withoutValues{ctx})
		}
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
