// Package testenv holds what the tests of several packages share.
package testenv

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/clib/keys"
	"github.com/pthreadpool/pthreadpool/internal/clib/loader"
)

var announceSkip sync.Once

// NeedNative skips the test if the C library does not load. It fails instead
// if PTHREADPOOL_TEST_NATIVE is set, as make test does for each library.
func NeedNative(t testing.TB) {
	t.Helper()
	err := cpthreadpool.Load()
	if err == nil {
		return
	}
	if os.Getenv("PTHREADPOOL_TEST_NATIVE") != "" {
		t.Fatal(err)
	}
	announceSkip.Do(func() {
		// go test ./... hides all output of a package that passes, so write to the terminal
		// directly.
		var out io.Writer = os.Stderr
		if terminal, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0); err == nil {
			defer func() { _ = terminal.Close() }()
			out = terminal
		}
		_, _ = fmt.Fprintln(out, "SKIPPING the native engine: the C library did not load; make test fetches it")
	})
	t.Skipf("skipping the native engine: %v", err)
}

// NeedCgo skips the test in a build that cannot load any library.
func NeedCgo(t testing.TB) {
	err := cpthreadpool.Load()
	if errors.Is(err, errors.ErrUnsupported) {
		t.Skip(err)
	}
}

// NeedDlopen skips the test in a static program.
func NeedDlopen(t testing.TB) {
	if loader.IsStaticProgram() {
		t.Skip("a static program cannot open a library")
	}
}

// IsFork reports whether the C library is Google's fork.
func IsFork() bool { return loader.IsFork() }

// ValuesHeldForC counts the Go values that C code can reach.
func ValuesHeldForC() int { return keys.InUse() }

// Engine makes pools of one engine, and closes them when the test ends.
type Engine struct {
	T    *testing.T
	Kind pthreadpool.Engine
}

// Native returns the native engine. Without the C library, it skips the test as NeedNative does.
func Native(t *testing.T) Engine {
	NeedNative(t)
	return Engine{t, pthreadpool.EngineNative}
}

// New makes a pool.
func (e Engine) New(threads int, options ...pthreadpool.Option) *pthreadpool.Pool {
	e.T.Helper()
	pool, err := pthreadpool.New(append(options, pthreadpool.WithThreads(threads), pthreadpool.WithEngine(e.Kind))...)
	require.NoError(e.T, err)
	e.T.Cleanup(func() { require.NoError(e.T, pool.Close()) })
	return pool
}

// EachEngine runs a subtest on each engine.
func EachEngine(t *testing.T, test func(t *testing.T, engine Engine)) {
	t.Run("native", func(t *testing.T) { test(t, Native(t)) })
	t.Run("go", func(t *testing.T) { test(t, Engine{t, pthreadpool.EngineGo}) })
}

// EachPool runs a subtest on the nil pool, and on 1, 2 and 7 threads of each engine.
func EachPool(t *testing.T, test func(t *testing.T, pool *pthreadpool.Pool)) {
	t.Run("nil", func(t *testing.T) { test(t, nil) })
	EachEngine(t, func(t *testing.T, engine Engine) {
		for _, threads := range []int{1, 2, 7} {
			t.Run(fmt.Sprint(threads), func(t *testing.T) { test(t, Engine{t, engine.Kind}.New(threads)) })
		}
	})
}

// OnEveryThread runs kernel once on each active thread of an otherwise idle
// pool, at the same time. It hangs if a worker never comes.
func OnEveryThread(pool *pthreadpool.Pool, kernel func(thread int), flags ...pthreadpool.Flags) {
	var arrived sync.WaitGroup
	threads := pool.ActiveThreads()
	arrived.Add(threads)
	err := pool.For(context.Background(), []pthreadpool.Dim{pthreadpool.Untiled(threads)}, func(tile pthreadpool.Tile) error {
		arrived.Done()
		arrived.Wait()
		kernel(tile.Thread)
		return nil
	}, flags...)
	if err != nil {
		panic(err)
	}
}

// PanicOf returns the error that work panics with, or nil.
func PanicOf(work func()) (err error) {
	defer func() {
		recovered := recover()
		if recovered != nil {
			err = recovered.(error)
		}
	}()
	work()
	return nil
}
