package callstack

import (
	"iter"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

var marks = map[Marks]func(func()){Kernel: AsKernel, Lend: AsLend, Hook: AsHook, Operator: AsOperator}

//go:noinline
func deep(depth int, work func()) {
	if depth == 0 {
		work()
	} else {
		deep(depth-1, work)
	}
}

//go:noinline
func dereference(pointer *int) int { return *pointer }

// places call work with odd frames beneath it.
var places = map[string]func(work func()){
	"plain":                func(work func()) { work() },
	"on a stack that grew": func(work func()) { deep(5000, work) },
	"in a panic": func(work func()) {
		defer func() {
			work()
			_ = recover()
		}()
		panic("on purpose")
	},
	"in a signal's panic": func(work func()) {
		defer func() {
			work()
			_ = recover()
		}()
		dereference(nil)
	},
	"in Goexit": func(work func()) {
		defer work()
		runtime.Goexit()
	},
}

func TestAMarkIsSeenFromEveryPlaceAndNoOtherIs(t *testing.T) {
	for mark, as := range marks {
		for name, place := range places {
			var inside, others, proved bool
			var done sync.WaitGroup
			done.Add(1)
			go func() {
				defer done.Done()
				as(func() {
					place(func() { inside, others, proved = Inside(mark), Inside(^mark), followFrames(0) == outermostPC })
				})
			}()
			done.Wait()
			assert.True(t, inside, name)
			assert.False(t, others, name)
			assert.Equal(t, runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64", proved, "the frame pointers sufficed %s", name)
		}
	}
}

func TestACoroutineHasNoneOfItsCallersMarks(t *testing.T) {
	AsKernel(func() {
		next, stop := iter.Pull(func(yield func(bool) bool) { yield(Inside(Kernel)) })
		defer stop()
		inside, _ := next()
		assert.False(t, inside)
	})
}
