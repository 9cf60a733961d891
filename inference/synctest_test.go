package inference_test

import (
	"context"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/inference"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// Each test has a process of its own, since the runtime ends a process that misuses a bubble.

type lengthKey struct{}

// sleepers are three operators that sleep for as long as their context says.
var sleepers = graphOf(func(ctx context.Context, _ string, pool *pthreadpool.Pool) error {
	length, _ := ctx.Value(lengthKey{}).(time.Duration)
	pool.Compute1D(1, func(int) { time.Sleep(length) })
	return nil
}, "a", "b", "c")

func sleepForHours(t *testing.T, session *inference.Session) {
	assert.NoError(t, session.Run(context.WithValue(t.Context(), lengthKey{}, time.Hour)))
}

func TestASessionMadeAndClosedInABubbleLeavesNothing(t *testing.T) {
	eachMode(t, func(t *testing.T, options inference.Options) {
		if !testenv.Isolated(t) {
			return
		}
		synctest.Test(t, func(t *testing.T) {
			start, session := time.Now(), newSession(t, options, sleepers)
			go sleepForHours(t, session)
			synctest.Wait()
			require.NoError(t, session.Close())
			assert.Equal(t, 3*time.Hour, time.Since(start), "the clock runs while Close waits")
		})
		goleak.VerifyNone(t)
	})
}

func TestCloseOutsideWaitsForARunInABubble(t *testing.T) {
	if !testenv.Isolated(t) {
		return
	}
	var started, ended atomic.Bool
	session := newSession(t, inference.Options{}, graphOf(func(context.Context, string, *pthreadpool.Pool) error {
		started.Store(true)
		for !strings.Contains(testenv.Stacks(), "insideWork).wait") {
			runtime.Gosched()
		}
		ended.Store(true)
		return nil
	}, "a"))
	var closer sync.WaitGroup
	closer.Go(func() {
		testenv.Await(t, "the run has begun", started.Load)
		err := session.Close()
		assert.True(t, ended.Load())
		assert.NoError(t, err)
	})
	synctest.Test(t, func(t *testing.T) { require.NoError(t, session.Run(t.Context())) })
	closer.Wait()
}

func TestASessionPassesInAndOutOfBubbles(t *testing.T) {
	eachMode(t, func(t *testing.T, options inference.Options) {
		if !testenv.Isolated(t) {
			return
		}
		sessions := []*inference.Session{newSession(t, options, sleepers), nil}
		synctest.Test(t, func(t *testing.T) {
			var err error
			sessions[1], err = inference.NewSession(options, sleepers)
			require.NoError(t, err)
		})
		for _, session := range sessions {
			for range 2 {
				require.NoError(t, session.Run(t.Context()))
				synctest.Test(t, func(t *testing.T) { sleepForHours(t, session) })
			}
		}
		synctest.Test(t, func(t *testing.T) { require.NoError(t, sessions[0].Close()) })
		require.NoError(t, sessions[1].Close())
		goleak.VerifyNone(t)
	})
}
