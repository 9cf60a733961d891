package profile

import (
	"context"
	"runtime/trace"
	"slices"
	"sync"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/clock"
	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/sched"
)

// timedBody wraps a loop's Body, and times each call of its Run. One such call covers many consecutive
// tiles; timing each tile would cost too much.
type timedBody struct {
	sched.Body
	start  time.Duration
	task   context.Context // nil unless a trace is on
	region string
	places []placeUsage
}

// placeUsage is what the thread at one place did in a loop: the tiles that it ran, its time in them,
// when it began the first, and when it left the last. Began and left count from the loop's start.
type placeUsage struct {
	tiles             int
	busy, began, left time.Duration
	_                 [cpu.LineSize - 32]byte
}

var epoch = time.Now()

// now follows the fake clock inside a synctest bubble.
func now() time.Duration {
	if bubble.Inside() {
		return time.Since(epoch)
	}
	return clock.Now()
}

var timedBodies = sync.Pool{New: func() any { return new(timedBody) }}

func newTimedBody(body sched.Body, places int) *timedBody {
	b := timedBodies.Get().(*timedBody)
	b.Body, b.places = body, slices.Grow(b.places[:0], places)[:places]
	return b
}

func (b *timedBody) release() {
	clear(b.places)
	b.Body, b.task = nil, nil
	timedBodies.Put(b)
}

// Run implements sched.Body.
func (b *timedBody) Run(block sched.Block, at int) (int, error) {
	if b.task != nil && at != 0 {
		defer trace.StartRegion(b.task, b.region).End()
	}
	start, p := b.start, &b.places[at]
	began := now() - start
	// Touching p before the tiles lets the CPU fetch its cache line while they run.
	if p.tiles == 0 {
		p.began = began
	}
	next, err := b.Body.Run(block, at)
	p.left = now() - start
	p.busy += p.left - began
	p.tiles += next - block.First
	return next, err
}
