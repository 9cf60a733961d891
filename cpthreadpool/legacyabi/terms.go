//go:build cgo && unix

package legacyabi

import (
	"context"
	"runtime/pprof"
	"strings"
	"weak"

	"github.com/pthreadpool/pthreadpool/internal/pool"
)

// terms are all in which the loops of two views can differ. They are comparable.
type terms struct {
	base       weak.Pointer[pool.Pool]
	limit      int
	concurrent bool   // its loops take no turns
	ends       any    // nil, or an end for the contexts that can
	labels     string // keys and values, each followed by a separator
}

// end is a list, in a form that compares by value.
type end struct {
	done <-chan struct{}
	rest any
}

const separator = "\x00\xff"

func termsOf(view *pool.Pool, concurrent bool) terms {
	t := terms{base: weak.Make(view.Base()), limit: view.Limit(), concurrent: concurrent}
	for ctx := range view.Contexts().All() {
		if done := ctx.Done(); done != nil {
			t.ends = end{done, t.ends}
		}
		if t.labels == "" { // a loop carries those of the latest context that has any
			pprof.ForLabels(ctx, func(key, value string) bool {
				t.labels += key + separator + value + separator
				return true
			})
		}
	}
	return t
}

// sharedView returns a view that has t, and nothing else of the view that t came from.
func (t terms) sharedView(from *pool.Pool) *pool.Pool {
	view := from.Base().WithLimit(t.limit)
	for ctx := range from.Contexts().All() {
		if ctx.Done() != nil {
			view = view.WithContext(withoutValues{ctx})
		}
	}
	if t.labels != "" {
		words := strings.Split(t.labels, separator)
		view = view.WithContext(pprof.WithLabels(context.Background(), pprof.Labels(words[:len(words)&^1]...)))
	}
	return view
}

// withoutValues hides a context's labels.
type withoutValues struct{ context.Context }

func (withoutValues) Value(any) any { return nil }
