package stress

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

var (
	loopsFlag = flag.Int64("loops", 30_000, "how many loops to run")
	seedFlag  = flag.Uint64("seed", 1, "seeds what each caller does; the interleaving still varies")
)

// world is what the callers share: pools that any of them may close and replace.
type world struct {
	members      [2]atomic.Pointer[member]
	loops, loans atomic.Int64
	pressureSink atomic.Pointer[[]byte]

	mu      sync.Mutex
	retired []*member
	helped  uint64 // tiles that the workers of retired pools ran
}

// member is one of the pools that the callers share.
type member struct {
	pool    *pthreadpool.Pool
	wrapped *cpthreadpool.Pool                // the C pool that was given to Wrap, or nil
	kept    atomic.Pointer[cpthreadpool.Pool] // the C pool, kept so that C loops can run on it outside Lend
	open    sync.RWMutex                      // read-locked while kept is in use; locked before Close, and never unlocked
	retired atomic.Bool
}

func TestStress(t *testing.T) {
	w := &world{}
	random := rand.New(rand.NewPCG(*seedFlag, 0))
	for n := range w.members {
		w.members[n].Store(newMember(t, random))
	}
	done := make(chan struct{})
	defer close(done)
	go w.watch(done)

	// The phases differ in their number of callers. With one caller, workers are free to join most
	// loops. With several, the loops compete for the workers.
	for phase := uint64(1); w.loops.Load() < *loopsFlag && !t.Failed(); phase++ {
		end := min(w.loops.Load()+10_000, *loopsFlag)
		var callers sync.WaitGroup
		for n := range []int{1, 2, 1, 4}[phase%4] {
			callers.Go(func() {
				c := newCaller(t, w, rand.New(rand.NewPCG(*seedFlag, phase<<8|uint64(n))), 0)
				for w.loops.Load() < end && !t.Failed() {
					c.step()
				}
			})
		}
		callers.Wait()
		w.freeRetired(t)
	}
	for n := range w.members {
		w.retired = append(w.retired, w.members[n].Load())
	}
	w.freeRetired(t)
	require.Positive(t, w.helped)
	t.Logf("seed %d: %d loops, %d loans, %d tiles on workers, library %q", *seedFlag, w.loops.Load(), w.loans.Load(), w.helped, cpthreadpool.Path())
}

func newMember(t *testing.T, random *rand.Rand) *member {
	threads := []int{2, 2, 2, 3, 4, maxThreads}[random.IntN(6)]
	options := []pthreadpool.Option{
		pthreadpool.WithThreads(threads),
		pthreadpool.WithSpin([]time.Duration{0, time.Microsecond, 100 * time.Microsecond, 100 * time.Microsecond}[random.IntN(4)]),
	}
	m := new(member)
	var err error
	switch random.IntN(8) {
	case 0:
		options = append(options, pthreadpool.WithEngine(pthreadpool.EngineGo))
	case 1:
		options = append(options, pthreadpool.WithThreadName("stress"))
	case 2:
		options = append(options, pthreadpool.WithThreadHooks(pthreadpool.ThreadHooks{
			Create: func(_ int, run func()) (any, error) {
				thread := new(sync.WaitGroup)
				thread.Go(run)
				return thread, nil
			},
			Join: func(thread any) { thread.(*sync.WaitGroup).Wait() },
		}))
	case 3:
		if cpthreadpool.Load() == nil {
			m.wrapped, err = cpthreadpool.Create(threads)
			report(t, err)
			m.kept.Store(m.wrapped)
		}
	}
	if m.wrapped != nil {
		m.pool, err = pthreadpool.Wrap(m.wrapped.Handle(), options...)
	} else {
		m.pool, err = pthreadpool.New(options...)
	}
	report(t, err)
	return m
}

// replace swaps pool n for a new one, and closes the old one even if loops are running
// on it. It does nothing while a C loop is using the old pool outside Lend.
func (w *world) replace(t *testing.T, n int, random *rand.Rand) {
	old := w.members[n].Load()
	if !old.open.TryLock() {
		return
	}
	old.retired.Store(true)
	w.members[n].Store(newMember(t, random))
	report(t, old.pool.Close())
	w.mu.Lock()
	defer w.mu.Unlock()
	w.retired = append(w.retired, old)
}

// freeRetired frees the pools that were replaced. It runs between phases. It closes each pool
// again, because a Close inside a kernel may return before it has finished, and the second Close
// waits for that.
func (w *world) freeRetired(t *testing.T) {
	for _, m := range w.retired {
		require.NoError(t, m.pool.Close())
		m.wrapped.Destroy()
		for _, tiles := range m.pool.Stats().TilesByThread[1:] {
			w.helped += tiles
		}
	}
	w.retired = nil
}

// report fails the test if err is not nil. Unlike require, it is safe inside a kernel, where
// require's call of runtime.Goexit would hide the error.
func report(t *testing.T, err error) {
	t.Helper()
	assert.NoError(t, err)
}

// watch keeps the garbage collector busy. If no loop finishes for a long time, it dumps all stacks
// and ends the process.
func (w *world) watch(done <-chan struct{}) {
	last, lastChange := int64(-1), time.Now()
	for tick := time.Tick(20 * time.Millisecond); ; {
		select {
		case <-done:
			return
		case <-tick:
		}
		garbage := make([]byte, 1<<20)
		w.pressureSink.Store(&garbage)
		now := w.loops.Load()
		if now != last {
			last, lastChange = now, time.Now()
			if now%4 == 0 {
				go runtime.GC()
			}
		} else if time.Since(lastChange) > testenv.Patience/2 {
			fmt.Fprintf(os.Stderr, "seed %d hangs after %d loops:\n%s", *seedFlag, last, testenv.Stacks())
			os.Exit(2)
		}
	}
}
