//go:build linux && cgo

package integration

import (
	"strings"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testc"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// duringInit records what the child process of TestUseDuringInit did during package initialisation.
type duringInit struct {
	kept                *pp.Pool
	ran, starts, exits  atomic.Int64
	loops, cKernelCalls int
	cThreadsItems       int
}

var initResult = useDuringInit(testenv.ChildTest())

func init() {
	if initResult != nil {
		initResult.cycle(pp.WithEngine(initResult.kept.Engine()))
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func useDuringInit(test string) *duringInit {
	test, name, _ := strings.Cut(test, "/")
	if !strings.HasPrefix(test, "TestUseDuringInit") {
		return nil
	}
	if test == "TestUseDuringInitWithFramesOfC" {
		testc.AddFramesOfC()
	}
	engine := pp.WithEngine(map[string]pp.Engine{"native": pp.EngineNative, "go": pp.EngineGo}[name])
	d := &duringInit{}
	callbacks := pp.WithThreadCallbacks(func(int) { d.starts.Add(1) }, func(int) { d.exits.Add(1) })
	cThreads := pp.WithThreadHooks(pp.ThreadHooks{
		Create: func(_ int, run func()) (any, error) { return testc.StartThread(1<<20, run) },
		Join:   func(thread any) { thread.(*testc.Thread).Join() },
	})
	d.cycle(engine)
	d.cycle(engine, callbacks)
	d.cycle(callbacks, cThreads) // with EngineAuto, since the native engine takes no hooks
	d.cycle(callbacks, new(host).option())
	testenv.Returns(func() { d.cycle(engine, callbacks) }) // runs on another goroutine, while init waits for it
	d.lendToACThread(engine)
	d.kept = must(pp.New(pp.WithThreads(3), engine, callbacks))
	d.use(d.kept)
	return d
}

// cycle makes a pool, uses it and closes it.
func (d *duringInit) cycle(options ...pp.Option) {
	pool := must(pp.New(append(options, pp.WithThreads(3))...))
	d.use(pool)
	must(0, pool.Close())
}

// lendToACThread runs a C loop from a thread that C created, and waits for it. Such a thread cannot
// call Go until initialisation has finished.
func (d *duringInit) lendToACThread(engine pp.Option) {
	pool := must(pp.New(pp.WithThreads(2), engine))
	if pool.Engine() == pp.EngineNative {
		must(0, pool.Lend(func(handle unsafe.Pointer) { d.cThreadsItems = testc.CountOnNewThread(handle, 50) }))
	}
	must(0, pool.Close())
}

func (d *duringInit) use(pool *pp.Pool) {
	loop := func() {
		d.loops++
		pp.LegacyCompute1D(pool, count, &d.ran, 1000)
	}
	loop()
	if pool.Engine() == pp.EngineNative {
		must(0, pool.Lend(func(handle unsafe.Pointer) {
			c := cpthreadpool.FromHandle(handle)
			d.cKernelCalls = len(testc.Record(1, func(k cpthreadpool.CKernel) { must(0, c.Compute1DC(50, k)) }))
			d.loops++
			must(0, c.Compute1D(1000, func(int) { d.ran.Add(1) }))
		}))
	}
	loop()
}

func TestUseDuringInitWithFramesOfC(t *testing.T) { TestUseDuringInit(t) }

func TestUseDuringInit(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		d := initResult
		assert.EqualValues(t, 1000*d.loops, d.ran.Load())
		if engine.Kind == pp.EngineNative {
			assert.Equal(t, 50, d.cKernelCalls)
			assert.Equal(t, 50, d.cThreadsItems)
		}
		testenv.RequireWorks(t, d.kept)
		require.NoError(t, d.kept.Close())
		testenv.Await(t, "every start has its exit", func() bool { return d.starts.Load() == d.exits.Load() })
		assert.GreaterOrEqual(t, d.starts.Load(), int64(4))
	}, "PTHREADPOOL_ENGINE=", "GOMAXPROCS=3")
}
