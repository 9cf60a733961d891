package integration

import (
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// These tests check that a pool leaves the rest of the process as it found it.

func TestCloseKillsNoChildProcess(t *testing.T) {
	testenv.NeedHost(t, "the emulator does not pass on Pdeathsig")
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		var mu sync.Mutex
		var children []*exec.Cmd
		testenv.OnManyThreads(10, func() {
			child := exec.Command("sleep", "600")
			child.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
			mu.Lock()
			defer mu.Unlock()
			if assert.NoError(t, child.Start()) {
				children = append(children, child)
			}
		})
		pool := engine.New(9, pp.WithThreadName("worker"))
		workers := testenv.WorkerThreads(pool)
		require.NoError(t, pool.Close())
		testenv.Await(t, "the workers' threads have ended", func() bool {
			return !slices.ContainsFunc(testenv.Threads(t), func(thread int) bool { return slices.Contains(workers, thread) })
		})
		for _, child := range children {
			require.NoError(t, child.Process.Signal(syscall.SIGTERM))
			assert.EqualError(t, child.Wait(), "signal: terminated")
		}
	})
}

func TestThreadsAreNamedWithoutProc(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root may hide /proc, by chroot")
	}
	testenv.NeedHost(t, "the emulator needs /proc")
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		_, _, last := allowedCPUs(t)
		require.NoError(t, unix.Chroot(os.TempDir()))
		pool := engine.New(2, pp.WithThreadName("jailed"), pp.WithAffinity([]int{last}))
		testenv.RequireWorks(t, pool)
	})
}

func setCPU(t *testing.T, thread, cpu int) {
	var mask unix.CPUSet
	mask.Set(cpu)
	assert.NoError(t, unix.SchedSetaffinity(thread, &mask))
}

// moveProcess does what taskset -a does.
func moveProcess(t *testing.T, cpu int) {
	for range 2 { // a thread may start meanwhile
		for _, thread := range testenv.Threads(t) {
			setCPU(t, thread, cpu)
		}
	}
}

func twoCPUs(t *testing.T) (first, last int) {
	_, first, last = allowedCPUs(t)
	if first == last {
		t.Skip("needs a second CPU")
	}
	return first, last
}

func TestNoThreadLeavesTheCPUsThatTheProcessWasMovedTo(t *testing.T) {
	first, last := twoCPUs(t)
	for name, cpu := range map[string]int{"first": first, "last": last} {
		t.Run(name, func(t *testing.T) {
			testenv.NeedNative(t)
			if !testenv.Isolated(t) {
				return
			}
			lent := testenv.Native(t).New(runtime.NumCPU())
			alternate := func() {
				require.NoError(t, lent.Lend(func(unsafe.Pointer) {}))
				testenv.RequireWorks(t, lent)
			}
			exited := make(chan []int)
			pinned := testenv.Engine{T: t, Kind: pp.EngineGo}.New(2, pp.WithAffinity([]int{last}), pp.WithThreadHooks(pp.ThreadHooks{
				Create: func(_ int, run func()) (any, error) {
					go testenv.OnManyThreads(1, func() {
						run()
						exited <- cpusOf(t, 0)
					})
					return nil, nil
				},
				Join: func(any) { assert.Equal(t, []int{cpu}, <-exited) },
			}))
			alternate()
			moveProcess(t, cpu)
			alternate()
			require.NoError(t, pinned.Close())
			time.Sleep(20 * time.Millisecond) // the lent pool's threads go back to C meanwhile
			all, _, _ := allowedCPUs(t)
			assert.Equal(t, []int{cpu}, all)
		})
	}
}

func TestAPinnedMainThreadDoesNotHideTheOtherCPUs(t *testing.T) {
	first, last := twoCPUs(t)
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		cores := pp.FastCores()
		setCPU(t, os.Getpid(), first)
		assert.Equal(t, cores, pp.FastCores())
		pool := engine.New(2, pp.WithAffinity([]int{last}))
		assert.Equal(t, []int{last}, cpusOf(t, testenv.WorkerThreads(pool)[0]))
	})
}

func TestOpenMPsBindingDoesNotHideTheOtherCPUs(t *testing.T) {
	testenv.NeedCgo(t)
	testenv.NeedHost(t, "LD_PRELOAD would reach the emulator")
	if testenv.ChildTest() == "" {
		_, last := twoCPUs(t)
		t.Setenv("LAST_CPU", strconv.Itoa(last))
	}
	if !testenv.Isolated(t, "LD_PRELOAD=libgomp.so.1", "OMP_PROC_BIND=true", "GOMAXPROCS=2") {
		return
	}
	last, err := strconv.Atoi(os.Getenv("LAST_CPU"))
	require.NoError(t, err)
	if runtime.NumCPU() > 1 {
		t.Skip("GNU OpenMP is not installed")
	}
	pool := testenv.Engine{T: t}.New(2, pp.WithAffinity([]int{last}))
	assert.Equal(t, []int{last}, cpusOf(t, testenv.WorkerThreads(pool)[0]))
}
