//go:build amd64 || arm64

package fault

import (
	"regexp"
	"runtime"
	"runtime/trace"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// standInForC is where a thread that C created would have C frames.
//
//go:noinline
func standInForC(work func()) { ContainGoexit(work) }

func TestTheTracerDoesNotUnwindPastContainGoexit(t *testing.T) {
	if trace.IsEnabled() {
		t.Skip("a trace is on already")
	}
	started, release := make(chan struct{}), make(chan struct{})
	var thread sync.WaitGroup
	defer thread.Wait()
	defer close(release)
	thread.Go(func() {
		standInForC(func() {
			close(started)
			<-release
		})
	})
	<-started

	// A trace has the stack of each goroutine that was blocked throughout, and the names of its functions.
	var recorded strings.Builder
	require.NoError(t, trace.Start(&recorded))
	trace.Stop()
	functions := regexp.MustCompile(`runtime\.coroswitch|fault\.standInForC`).FindAllString(recorded.String(), -1)
	assert.Contains(t, functions, "runtime.coroswitch", "the waiting goroutine's stack is in the trace")
	assert.NotContains(t, functions, "fault.standInForC", "the tracer reached the outer frames")

	stacks := make([]byte, 1<<20)
	length := runtime.Stack(stacks, true)
	assert.Contains(t, string(stacks[:length]), "fault.standInForC", "an ordinary stack trace is complete")
}
