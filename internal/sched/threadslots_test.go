package sched

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestHoldersThatNeverLeaveStopCounting(t *testing.T) {
	const limit = 2 * excusedPerStall
	slots := newThreadSlots(limit)
	var stuck []threadSlot
	for range limit {
		stuck = append(stuck, slots.take(nil))
	}
	for range 100 {
		slots.release(slots.take(nil))
	}
	assert.EqualValues(t, 1, slots.stalls.Load(), "only the first waited")

	for _, slot := range stuck {
		slots.release(slot)
	}
	assert.Zero(t, slots.counted.Load())
	assert.Zero(t, slots.excused.Load())
}

func TestAWaitForASlotEndsWithTheContext(t *testing.T) {
	slots := newThreadSlots(1)
	assert.NotZero(t, slots.take(nil))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	slots.first <- struct{}{} // as if another caller were waiting
	assert.Zero(t, slots.take(&Contexts{first: ctx}))
	assert.Zero(t, slots.waiters.Load())
}

func TestSlowButSteadyHoldersAreNoStall(t *testing.T) {
	const callers, limit = 200, 16
	slots := newThreadSlots(limit)
	var slow sync.Mutex
	var done sync.WaitGroup
	var holders, ended atomic.Int32
	for range callers {
		done.Go(func() {
			defer slots.release(slots.take(nil))
			holders.Add(1)
			slow.Lock()
			defer slow.Unlock()
			if ended.Add(1) <= 20 {
				time.Sleep(2 * minStallTime)
				assert.Less(t, holders.Load(), int32(callers*3/4), "with a stall for each loop, all would have started")
			}
		})
	}
	done.Wait()
}
