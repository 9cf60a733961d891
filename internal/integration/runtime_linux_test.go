package integration

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/race"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// spinUntil makes no call, not even to the race detector, so only a signal can
// preempt it.
//
//go:norace
//go:noinline
func spinUntil(flag *uint32, most uint64) (wasSet bool) {
	for range most {
		if *flag != 0 {
			return true
		}
	}
	return false
}

//go:norace
func raise(flag *uint32) { *flag = 1 }

// inBackground repeats work until the returned function is called.
func inBackground(work func()) (stop func()) {
	var stopped atomic.Bool
	var done sync.WaitGroup
	done.Go(func() {
		for !stopped.Load() {
			work()
		}
	})
	return func() {
		stopped.Store(true)
		done.Wait()
	}
}

// assertWorkerIsPreemptible runs a garbage collection while the worker spins in a kernel that makes
// no calls. The collection can finish only if a signal preempts the worker. Otherwise the kernel
// gives up after many seconds, and the test fails.
func assertWorkerIsPreemptible(t *testing.T, pool *pp.Pool) {
	var spinning, collected uint32
	testenv.OnEveryThread(pool, func(thread int) {
		if thread == 0 {
			spinUntil(&spinning, 3e10)
			runtime.GC()
			raise(&collected)
			return
		}
		raise(&spinning)
		assert.True(t, spinUntil(&collected, 3e10), "the collection waited for the kernel")
	})
}

func TestCollectionFinishesDuringACallFreeKernel(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(2)
		stop := inBackground(runtime.GC)
		for range 300 {
			_ = pool.Lend(func(unsafe.Pointer) {})
			testenv.RequireWorks(t, pool)
		}
		stop()
		assertWorkerIsPreemptible(t, pool)
	}, "GOMAXPROCS=2")
}

func TestManyCallersNeedFewThreads(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		const callers, tiles = 20000, 16
		pool := engine.New(4)
		before := len(testenv.Threads(t))
		var ran atomic.Int64
		var done sync.WaitGroup
		start := make(chan struct{})
		for caller := range callers {
			done.Go(func() {
				<-start
				pp.LegacyCompute1D(pool, count, &ran, tiles)
				pool.Compute1D(tiles, func(i int) { count(&ran, i) })
				if caller%100 == 0 {
					_ = pool.Lend(func(unsafe.Pointer) { runtime.Gosched() })
				}
			})
		}
		close(start)
		done.Wait()
		assert.EqualValues(t, 2*callers*tiles, ran.Load())
		// The runtime keeps every thread that it has made, so the present count is also the
		// highest.
		assert.Less(t, len(testenv.Threads(t))-before, 20)
	}, "GOMAXPROCS=2")
}

//go:noinline
func profiledKernel() { spinUntil(new(uint32), 1e6) }

func TestLoopsUnderExecSignalsProfilingAndTracing(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(2)
		signals := make(chan os.Signal, 1)
		signal.Notify(signals, unix.SIGUSR1)
		worker := testenv.WorkerThreads(pool)[0]
		var traced bytes.Buffer
		require.NoError(t, trace.Start(&traced))

		testenv.Await(t, "a worker's kernel shows in the profile", func() bool {
			var profile bytes.Buffer
			require.NoError(t, pprof.StartCPUProfile(&profile))
			stop := inBackground(func() {
				testenv.OnEveryThread(pool, func(thread int) {
					if thread == 1 {
						profiledKernel()
					}
				}, pp.DisableDenormals)
				_ = pool.Lend(func(unsafe.Pointer) {})
			})
			for range 10 {
				require.NoError(t, exec.Command("sleep", "0.01").Run())
				require.NoError(t, unix.Kill(os.Getpid(), unix.SIGUSR1))
				<-signals
				require.NoError(t, unix.Tgkill(os.Getpid(), worker, unix.SIGUSR1))
				<-signals
			}
			stop()
			pprof.StopCPUProfile()
			reader, err := gzip.NewReader(&profile)
			require.NoError(t, err)
			text, err := io.ReadAll(reader)
			require.NoError(t, err)
			return bytes.Contains(text, []byte("profiledKernel"))
		})
		testenv.OnEveryThread(pool, func(int) { assert.NoError(t, exec.Command("true").Run()) })
		trace.Stop()
		assert.NotZero(t, traced.Len())
	})
}

func TestRaceDetectorSeesOverlappingTiles(t *testing.T) {
	if !race.Enabled {
		t.Skip("needs -race, under which every other test shows that disjoint tiles are silent")
	}
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		if testenv.ChildTest() != t.Name() {
			output, err := testenv.Rerun(t, nil)
			require.Error(t, err)
			assert.Contains(t, output, "WARNING: DATA RACE")
			return
		}
		var shared int
		var wrote [2]uint32
		testenv.OnEveryThread(engine.New(2), func(thread int) {
			shared++
			raise(&wrote[thread])
			// Neither tile ends until both have written. Otherwise the race detector might see the
			// end of one tile as ordering its write before the other's.
			spinUntil(&wrote[1-thread], 3e10)
		})
	})
}
