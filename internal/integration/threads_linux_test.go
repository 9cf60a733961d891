package integration

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/osthread"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func TestKernelsRunOnlyOnTheHostsThreads(t *testing.T) {
	engine := testenv.Engine{T: t, Kind: pp.EngineGo}
	ids := make([]int, 3)
	h := host{onThread: func(worker int) { ids[worker-1] = unix.Gettid() }}
	workers := testenv.WorkerThreads(engine.New(4, h.option()))
	assert.Equal(t, ids, workers)
}

func TestCallbacksRunOnceOnEachWorkersThread(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		var starts, exits [4][]int
		pool := engine.New(4, pp.WithThreadCallbacks(
			func(worker int) { starts[worker] = append(starts[worker], unix.Gettid()) },
			func(worker int) { exits[worker] = append(exits[worker], unix.Gettid()) }))
		atNew := starts
		ids := testenv.WorkerThreads(pool)
		for range 3 { // on the native engine, each Lend sends the workers to C and back
			_ = pool.Lend(func(unsafe.Pointer) {})
			assert.Equal(t, ids, testenv.WorkerThreads(pool))
		}
		assert.Zero(t, exits)
		require.NoError(t, pool.Close())
		want := [4][]int{nil, {ids[0]}, {ids[1]}, {ids[2]}}
		assert.Equal(t, want, atNew)
		assert.Equal(t, want, starts)
		assert.Equal(t, want, exits)
	})
}

func nameOf(t *testing.T, thread int) string {
	name, err := os.ReadFile(fmt.Sprintf("/proc/self/task/%d/comm", thread))
	if err != nil {
		t.Error(err) // not require: this runs on other goroutines too
	}
	return strings.TrimSpace(string(name))
}

func cpusOf(t *testing.T, thread int) (cpus []int) {
	var mask unix.CPUSet
	assert.NoError(t, unix.SchedGetaffinity(thread, &mask))
	for cpu := range 1024 {
		if mask.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	return cpus
}

func allowedCPUs(t *testing.T) (all []int, first, last int) {
	all, err := osthread.AllowedCPUs()
	require.NoError(t, err)
	return all, all[0], all[len(all)-1]
}

func TestThreadNames(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		for name, want := range map[string]string{"intra": "intra-2", "a-very-long-pool-name": "a-very-long-p-2"} {
			assert.Equal(t, want, nameOf(t, testenv.WorkerThreads(engine.New(3, pp.WithThreadName(name)))[1]))
		}
	})
}

func TestAffinityPinsWorkersAndNeverTheCaller(t *testing.T) {
	all, first, last := allowedCPUs(t)
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		for _, option := range []pp.Option{
			pp.WithAffinity([]int{last}, []int{first}),
			pp.WithAffinityString(fmt.Sprintf(" %d ; %[2]d - %[2]d,%[2]d", last+1, first+1)),
		} {
			var got [3][]int
			testenv.OnEveryThread(engine.New(3, option), func(thread int) { got[thread] = cpusOf(t, 0) })
			assert.Equal(t, [3][]int{all, {last}, {first}}, got)
		}
	})
}

func TestBadAffinityNamesTheEntry(t *testing.T) {
	_, first, last := allowedCPUs(t)
	for message, option := range map[string]pp.Option{
		"has 1 entries, but needs 2":                          pp.WithAffinity([]int{first}),
		"has 0 entries, but needs 2":                          pp.WithAffinityString(" "),
		"entry 2: it lists no CPU":                            pp.WithAffinity([]int{first}, nil),
		"entry 1: CPU -1 is not among":                        pp.WithAffinity([]int{-1}, []int{first}),
		fmt.Sprintf("entry 2: CPU %d is not among", last+1):   pp.WithAffinity([]int{first}, []int{last + 1}),
		fmt.Sprintf("entry 1: CPU %d is not among", last+1+1): pp.WithAffinityString(fmt.Sprint(last+2, ";", first+1)),
	} {
		_, err := pp.New(pp.WithThreads(3), option)
		require.ErrorContains(t, err, message)
	}
}

func TestAHostGetsItsThreadBackAsItWas(t *testing.T) {
	all, _, last := allowedCPUs(t)
	done := make(chan struct{})
	pool := testenv.Engine{T: t, Kind: pp.EngineGo}.New(2, pp.WithThreadName("borrowed"), pp.WithAffinity([]int{last}),
		pp.WithThreadHooks(pp.ThreadHooks{
			Create: func(_ int, run func()) (any, error) {
				go testenv.OnManyThreads(1, func() {
					defer close(done)
					name := nameOf(t, unix.Gettid())
					run()
					assert.Equal(t, name, nameOf(t, unix.Gettid()))
					assert.Equal(t, all, cpusOf(t, 0))
				})
				return nil, nil
			},
			Join: func(any) { <-done },
		}))
	assert.Equal(t, []int{last}, cpusOf(t, testenv.WorkerThreads(pool)[0]))
}

func TestPinningDoesNotLeakToOtherThreads(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		all, _, last := allowedCPUs(t)
		name := nameOf(t, os.Getpid())
		check := func() {
			assert.Equal(t, all, cpusOf(t, 0))
			assert.Equal(t, name, nameOf(t, unix.Gettid()))
		}
		pool := engine.New(2, pp.WithAffinity([]int{last}), pp.WithThreadName("pinned"))
		for round := range 3 {
			testenv.OnEveryThread(pool, func(thread int) {
				if thread == 1 {
					time.Sleep(time.Millisecond)
					testenv.OnManyThreads(10*(round+1), check)
				}
			})
			_ = pool.Lend(func(unsafe.Pointer) {})
		}
		assert.Equal(t, all, cpusOf(t, os.Getpid()))
		require.NoError(t, pool.Close())
		testenv.OnManyThreads(50, check)
	})
}

func TestOneAllowedCPUThatIsNotTheFirst(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		_, _, last := allowedCPUs(t)
		_, err := exec.LookPath("taskset")
		if err != nil || last == 0 {
			t.Skip("needs taskset and a second CPU")
		}
		if !testenv.IsolatedBehind(t, []string{"taskset", "-c", strconv.Itoa(last)}, "GOMAXPROCS=") {
			return
		}
		assert.Equal(t, 1, engine.New(0).Threads())
		_, err = pp.New(pp.WithThreads(2), pp.WithAffinity([]int{0}))
		require.ErrorContains(t, err, "CPU 0 is not among")
		pool := engine.New(8)
		var ran atomic.Int64
		for range 100 {
			pp.LegacyCompute1D(pool, count, &ran, 100)
			testenv.RequireWorks(t, pool)
		}
		assert.EqualValues(t, 100*100, ran.Load())
	})
}
