//go:build cgo

package integration

import (
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testc"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func TestStartCallbacksPrecedeNewsReturnBesideBusyGoroutines(t *testing.T) {
	testenv.NeedNative(t)
	if !testenv.Isolated(t, "GOMAXPROCS=2") {
		return
	}
	var stop atomic.Bool
	defer stop.Store(true)
	for range 100 {
		go func() {
			for !stop.Load() { //nolint:revive // it is meant to do nothing
			}
		}()
	}
	var starts atomic.Int32
	testenv.Native(t).New(3, pp.WithThreadCallbacks(func(int) { starts.Add(1) }, nil))
	assert.EqualValues(t, 2, starts.Load())
}

var joinedDuringInit = func() (joined []int) {
	if testenv.ChildTest() == "TestCloseDuringInitJoinsAHostsSlowGoroutines" {
		slow := host{onThread: func(int) { time.Sleep(300 * time.Millisecond) }}
		must(0, must(pp.New(pp.WithThreads(3), pp.WithEngine(pp.EngineGo), slow.option())).Close())
		return slow.joined
	}
	return nil
}()

func TestCloseDuringInitJoinsAHostsSlowGoroutines(t *testing.T) {
	if testenv.Isolated(t) {
		assert.Equal(t, []int{1, 2}, joinedDuringInit)
	}
}

var joinsOfCThreads atomic.Int32

func init() {
	if testenv.ChildTest() != "TestAGoroutineThatADeepInitAwaitsMayUseCThreads" {
		return
	}
	use := func() {
		pool := must(pp.New(pp.WithThreads(3), pp.WithThreadName("held back"), pp.WithThreadHooks(pp.ThreadHooks{
			Create: func(_ int, run func()) (any, error) { return testc.StartThread(1<<20, run) },
			Join:   func(thread any) { thread.(*testc.Thread).Join(); joinsOfCThreads.Add(1) },
		})))
		pool.Compute1D(100, func(int) {})
		must(0, pool.Close())
	}
	var descend func(depth int)
	descend = func(depth int) {
		if depth > 0 {
			descend(depth - 1)
			return
		}
		// The library reads a dump of all stacks to learn whether initialisation has finished.
		// These goroutines make that dump long.
		crowd := make(chan struct{})
		defer close(crowd)
		for range 3000 {
			go func() { <-crowd }()
		}
		runtime.Gosched()
		testenv.Returns(use)
	}
	descend(500)
}

func TestAGoroutineThatADeepInitAwaitsMayUseCThreads(t *testing.T) {
	if testenv.Isolated(t, "PTHREADPOOL_ENGINE=") {
		testenv.Await(t, "the threads are joined", func() bool { return joinsOfCThreads.Load() == 2 })
	}
}
