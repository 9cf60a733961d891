package integration

import (
	"log"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// threadsUsed returns how many threads run a loop at the same time. It hangs if that is fewer than
// least.
func threadsUsed(pool *pp.Pool, least int) int {
	overlap := testenv.NewOverlap(least)
	pool.Compute1D(40, func(int) { overlap.Tile() })
	return overlap.Most()
}

// resize sets GOMAXPROCS, and waits until the given number of workers are asleep.
func resize(t *testing.T, processors, workers int) {
	runtime.GOMAXPROCS(processors)
	testenv.Await(t, "the workers sleep", func() bool { return testenv.SleepingWorkers() == workers })
}

func TestAPoolFollowsGOMAXPROCSDownAndUp(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		following, given := engine.New(0), engine.New(8)
		t.Setenv("PTHREADPOOL_THREADS", "8")
		fromVariable := engine.New(0)
		for _, processors := range []int{8, 2, 1, 5, 12, 3} {
			resize(t, processors, 3*7)
			want := min(processors, 8)
			assert.Equal(t, want, threadsUsed(following, want))
			assert.Equal(t, min(want, 4), threadsUsed(following.WithLimit(4), min(want, 4)))
			assert.Equal(t, 8, following.Threads())
			assert.Equal(t, 8, threadsUsed(given, 8))
			assert.Equal(t, 8, threadsUsed(fromVariable, 8))
		}
	}, "GOMAXPROCS=8", "PTHREADPOOL_THREADS=")
}

func TestAPoolThatIsNeverIdleFollowsGOMAXPROCS(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(0)
		// Each loop starts while every worker is still busy in the previous loop.
		var callers sync.WaitGroup
		var running atomic.Int32
		release := make(chan struct{})
		next := func() {
			previous, own := release, make(chan struct{})
			loops := pool.Stats().Loops
			callers.Go(func() {
				pool.Compute1D(8, func(int) {
					running.Add(1)
					<-own
					running.Add(-1)
				})
			})
			testenv.Await(t, "the loop begins", func() bool { return pool.Stats().Loops > loops })
			close(previous)
			release = own
			testenv.Await(t, "the loop before ends", func() bool { return pool.Stats().RunningLoops == 1 })
		}
		next()
		testenv.Await(t, "all threads are busy", func() bool { return running.Load() == 8 })
		runtime.GOMAXPROCS(2)
		for range 3 {
			next()
		}
		testenv.Await(t, "six workers sleep", func() bool { return testenv.SleepingWorkers() == 6 })
		assert.LessOrEqual(t, int(running.Load()), 2)
		close(release)
		callers.Wait()
	}, "GOMAXPROCS=8", "PTHREADPOOL_THREADS=")
}

func TestTheThreadsVariableSetsWhatZeroMeans(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		t.Setenv("PTHREADPOOL_THREADS", " 5\t")
		assert.Equal(t, 5, engine.New(0).Threads())
		for _, bad := range []string{"many", "-1", "2.5", "4097"} {
			t.Setenv("PTHREADPOOL_THREADS", bad)
			_, err := pp.New(pp.WithEngine(engine.Kind))
			require.ErrorContains(t, err, `PTHREADPOOL_THREADS is "`+bad+`"`)
			assert.Equal(t, 3, engine.New(3).Threads())
		}
	})
}

func TestDefaultLogsABadThreadsVariableAndGoesOn(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		if !testenv.Isolated(t, "GOMAXPROCS=4", "PTHREADPOOL_THREADS=many", "PTHREADPOOL_ENGINE="+engine.Kind.String()) {
			return
		}
		var logged strings.Builder
		log.SetOutput(&logged)
		assert.Equal(t, engine.Kind, pp.Default().Engine())
		assert.Equal(t, 4, threadsUsed(pp.Default(), 4))
		resize(t, 2, 3)
		assert.Equal(t, 2, threadsUsed(pp.Default(), 2))
		assert.Contains(t, logged.String(), `PTHREADPOOL_THREADS is "many"`)
		assert.Equal(t, 1, strings.Count(logged.String(), "\n"))
	})
}

func TestDefaultIsNotSizedByAPassingGOMAXPROCS(t *testing.T) {
	if !testenv.Isolated(t, "GOMAXPROCS=4", "PTHREADPOOL_THREADS=") {
		return
	}
	testing.AllocsPerRun(1, func() { pp.Default() })
	assert.Equal(t, 4, pp.Default().Threads())
	assert.Equal(t, 4, threadsUsed(pp.Default(), 4))
}
