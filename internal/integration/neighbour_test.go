//go:build linux

package integration

import (
	"context"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/inference"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func TestAKernelsErrorComesBeforeThatOfTheContextThatItEnded(t *testing.T) {
	testenv.EachPool(t, func(t *testing.T, pool *pp.Pool) {
		for range 20 {
			ctx, cancel := context.WithCancel(t.Context())
			err := pool.For(ctx, []pp.Dim{pp.Untiled(100_000)}, func(tile pp.Tile) error {
				if tile.Start[0] != 50_000 {
					return nil
				}
				cancel()
				time.Sleep(100 * time.Microsecond) // the other threads see the context end
				return io.EOF
			})
			cancel()
			require.ErrorIs(t, err, io.EOF)
		}
	})
}

const faultHasNoAddress = "the fault comes without its address, so Go takes it for the use of a nil pointer"

var readByte byte

// faultOnCutFile returns a function that causes a memory fault, by reading a mapping beyond the end
// of its file.
func faultOnCutFile(t *testing.T) func() {
	file, err := os.CreateTemp(t.TempDir(), "weights")
	require.NoError(t, err)
	weights, err := unix.Mmap(int(file.Fd()), 0, 4096, unix.PROT_READ, unix.MAP_SHARED)
	require.NoError(t, err)
	require.NoError(t, file.Close())
	return func() { readByte = weights[0] }
}

func onWorker(pool *pp.Pool, work func()) {
	testenv.OnEveryThread(pool, func(thread int) {
		if thread == 1 {
			work()
		}
	})
}

func TestAFaultOnAWorkerCanBeRecoveredIfTheCallerAsked(t *testing.T) {
	testenv.NeedHost(t, faultHasNoAddress)
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		pool, fault := engine.New(2), faultOnCutFile(t)
		debug.SetPanicOnFault(true)
		var withAddress interface{ Addr() uintptr }
		require.ErrorAs(t, testenv.PanicOf(func() { onWorker(pool, fault) }), &withAddress)
		assert.True(t, debug.SetPanicOnFault(false), "the caller keeps its setting")

		onWorker(pool, func() { assert.False(t, debug.SetPanicOnFault(true)) })
		onWorker(pool, func() { assert.False(t, debug.SetPanicOnFault(false), "a kernel's own setting ends with its loop") })
	})
}

func TestAFaultOnAWorkerStaysFatalOtherwise(t *testing.T) {
	testenv.NeedHost(t, faultHasNoAddress)
	if testenv.ChildTest() == t.Name() {
		_ = testenv.PanicOf(func() { onWorker(testenv.Engine{T: t, Kind: pp.EngineGo}.New(2), faultOnCutFile(t)) })
		return
	}
	output, err := testenv.Rerun(t, nil)
	require.Error(t, err)
	assert.Contains(t, output, "unexpected fault address")
}

func TestOperatorsOnWorkersTakeOverSetPanicOnFault(t *testing.T) {
	var both sync.WaitGroup
	var want bool
	operator := func(context.Context, *pp.Pool) error {
		both.Done()
		both.Wait()
		assert.Equal(t, want, debug.SetPanicOnFault(want))
		return nil
	}
	session, err := inference.NewSession(inference.Options{IntraOpThreads: 1, InterOpThreads: 2, Mode: inference.Parallel},
		[]inference.Operator{{Name: "left", Run: operator}, {Name: "right", Run: operator}})
	require.NoError(t, err)
	for _, want = range []bool{true, false} {
		debug.SetPanicOnFault(want)
		both.Add(2)
		require.NoError(t, session.Run(t.Context()))
	}
	require.NoError(t, session.Close())
}

func TestAWorkerThatIsBlockedInATileKeepsNoOtherPoolFromSpinning(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		if runtime.NumCPU() < 2 {
			t.Skip("no worker spins on one CPU")
		}
		blocked, other := engine.New(2, pp.WithSpin(time.Hour)), engine.New(2, pp.WithSpin(time.Hour))
		testenv.RequireWorks(t, other) // if its worker started later, it would make the first pool's stop spinning
		blocked.Section(func() {
			testenv.Await(t, "only the first pool's worker spins", func() bool {
				testenv.RequireWorks(t, blocked)
				before := blocked.Stats().Asleep
				time.Sleep(time.Millisecond)
				return testenv.SleepingWorkers() == 1 && blocked.Stats().Asleep == before
			})
			finished := make(chan struct{})
			testenv.OnEveryThread(blocked, func(thread int) {
				if thread == 0 {
					// The caller blocks too. If it returned, it would spin while it waits for its worker,
					// and the other pool's two threads would have to share one processor.
					<-finished
					return
				}
				defer close(finished)
				time.Sleep(2 * time.Millisecond) // long enough for this worker's permission to spin to count as unused
				before := other.Stats().WakeUps
				other.Section(func() {
					for range 100 {
						testenv.RequireWorks(t, other)
						for start := time.Now(); time.Since(start) < 50*time.Microsecond; {
							continue // a worker that may not spin falls asleep during this gap
						}
					}
				})
				assert.LessOrEqual(t, other.Stats().WakeUps-before, uint64(1))
			})
		})
	}, "GOMAXPROCS=2")
}
