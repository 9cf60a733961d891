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

	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

var (
	loopsFlag = flag.Int64("loops", 50_000, "how many loops to run")
	seedFlag  = flag.Uint64("seed", 1, "seeds what each caller does; the interleaving still varies")
)

// world is what the callers share: pools that any of them may close and replace.
type world struct {
	pools        [2]atomic.Pointer[pthreadpool.Pool]
	loops        atomic.Int64
	helped       atomic.Uint64 // tiles that the workers of retired pools ran
	pressureSink atomic.Pointer[[]byte]
}

func TestStress(t *testing.T) {
	w := &world{}
	random := rand.New(rand.NewPCG(*seedFlag, 0))
	for n := range w.pools {
		w.replace(t, n, random)
	}
	done := make(chan struct{})
	defer close(done)
	go w.watch(done)

	// One caller lets workers join most loops; several make the loops collide.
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
	}
	for n := range w.pools {
		w.retire(t, w.pools[n].Load())
	}
	require.Positive(t, w.helped.Load())
	t.Logf("seed %d: %d loops, %d tiles on workers, library %q", *seedFlag, w.loops.Load(), w.helped.Load(), cpthreadpool.Path())
}

func (w *world) replace(t *testing.T, n int, random *rand.Rand) {
	options := []pthreadpool.Option{
		pthreadpool.WithThreads([]int{2, 2, 2, 3, 4, 7}[random.IntN(6)]),
		pthreadpool.WithSpin([]time.Duration{0, time.Microsecond, 100 * time.Microsecond, 100 * time.Microsecond}[random.IntN(4)]),
	}
	switch random.IntN(6) {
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
	}
	pool, err := pthreadpool.New(options...)
	if err != nil {
		t.Error(err)
	}
	w.retire(t, w.pools[n].Swap(pool))
}

func (w *world) retire(t *testing.T, pool *pthreadpool.Pool) {
	if err := pool.Close(); err != nil {
		t.Error(err)
	}
	for _, tiles := range pool.Stats().TilesByThread[1:] {
		w.helped.Add(tiles)
	}
}

// watch keeps the collector busy, and dumps all stacks if the loops stand still.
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
		if now := w.loops.Load(); now != last {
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
