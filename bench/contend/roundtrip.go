package contend

import (
	"runtime"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// roundTrip sends one cache line to another thread and waits for it to come
// back, which is the least that any loop with a helper must do.
func roundTrip() Contender {
	ball := &new(struct {
		_    [cpu.LineSize]byte
		away atomic.Bool
		_    [cpu.LineSize]byte
	}).away
	var closed atomic.Bool
	await := func(away bool) {
		for spins := 1; ball.Load() != away && !closed.Load(); spins++ {
			if spins%(1<<16) == 0 {
				runtime.Gosched()
			}
		}
	}
	go func() {
		for !closed.Load() {
			await(true)
			ball.Store(false)
		}
	}()
	return Contender{Close: func() { closed.Store(true) }, Run: func() {
		ball.Store(true)
		await(false)
	}}
}
