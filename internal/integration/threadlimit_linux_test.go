package integration

import (
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func newNamed(threads int) (*pp.Pool, error) {
	return pp.New(pp.WithThreads(threads), pp.WithEngine(pp.EngineGo), pp.WithThreadName("limited"))
}

func TestNamedGoPoolsStopShortOfGosThreadLimit(t *testing.T) {
	if !testenv.Isolated(t, "GOMAXPROCS=2") {
		return
	}
	const limit = 100
	debug.SetMaxThreads(limit)
	_, err := newNamed(2 * limit)
	require.ErrorContains(t, err, "need 199 threads, but Go's limit of 100")
	testenv.RequireWorks(t, testenv.Engine{T: t, Kind: pp.EngineGo}.New(2*limit)) // workers without a name are not locked to threads

	var makers sync.WaitGroup
	var made atomic.Int32
	for range 10 {
		makers.Go(func() {
			if pool, err := newNamed(30); err == nil {
				made.Add(1)
				t.Cleanup(func() { assert.NoError(t, pool.Close()) })
			} else {
				assert.ErrorContains(t, err, "debug.SetMaxThreads")
			}
		})
	}
	makers.Wait()
	assert.Positive(t, made.Load())
	assert.Equal(t, limit, debug.SetMaxThreads(10000), "the limit is as it was")
}

func TestANamedGoPoolFailsWhenTheSystemRefusesThreads(t *testing.T) {
	testenv.NeedCgo(t)
	testenv.NeedHost(t, "a limit on address space is ignored")
	if !testenv.Isolated(t) {
		return
	}
	var err error
	withFewThreads(t, func() { _, err = newNamed(4096) })
	require.ErrorIs(t, err, unix.EAGAIN)
}
