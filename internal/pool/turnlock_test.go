package pool

import (
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheTurnLockExcludesAndLosesNoWakeUpAsWaitersGiveUp(t *testing.T) {
	var l turnLock
	var lockers sync.WaitGroup
	closed := make(chan struct{})
	close(closed)
	const rounds = 5000
	certain := 0 // the rounds of the lockers that never give up
	for _, done := range []chan struct{}{nil, nil, nil, closed, closed} {
		lockers.Go(func() {
			for range rounds {
				if !l.tryLock() && !l.lock(done) {
					continue
				}
				before := certain
				runtime.Gosched()
				if done == nil {
					certain = before + 1
				}
				l.unlock()
			}
		})
	}
	lockers.Wait()
	assert.Equal(t, 3*rounds, certain)
	assert.True(t, l.tryLock())
}

func TestNobodyPassesAWaiterForEver(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that the waiter runs only while the lock is held
	var l turnLock
	require.True(t, l.tryLock())
	got := make(chan bool)
	go func() { got <- l.lock(nil) }()
	for passed := true; passed; passed = l.tryLock() {
		runtime.Gosched()
		l.unlock()
	}
	assert.True(t, <-got)
}
