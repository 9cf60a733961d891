package profile

import (
	"context"
	"runtime/trace"
	"slices"
	"sync"
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/pool"
	"github.com/pthreadpool/pthreadpool/internal/sched"
)

// timedBody times each run of consecutive blocks. Timing each tile would cost too much.
type timedBody struct {
	pool.Body
	start  time.Time
	region string // empty unless a trace is on
	places []place
}

// place is what one thread did in a loop. Its times count from the loop's start.
type place struct {
	tiles             int
	busy, began, left time.Duration
	_                 [cpu.LineSize - 32]byte
}

var timedBodies = sync.Pool{New: func() any { return new(timedBody) }}

func newTimedBody(body pool.Body, places int) *timedBody {
	b := timedBodies.Get().(*timedBody)
	b.Body, b.places = body, slices.Grow(b.places[:0], places)[:places]
	return b
}

func (b *timedBody) release() {
	clear(b.places)
	b.Body, b.region = nil, ""
	timedBodies.Put(b)
}

// Run implements sched.Body.
func (b *timedBody) Run(block sched.Block, at int) (int, error) {
	if b.region != "" && at != 0 {
		defer trace.StartRegion(context.Background(), b.region).End()
	}
	began := time.Since(b.start)
	next, err := b.Body.Run(block, at)
	p := &b.places[at]
	if p.tiles == 0 {
		p.began = began
	}
	p.left = time.Since(b.start)
	p.busy += p.left - began
	p.tiles += next - block.First
	return next, err
}

// call is one loop that has ended.
type call struct {
	tiles, threads   int // the threads are those that it could have had, with enough tiles
	length, turnWait time.Duration
	asleep           bool // a worker for it was, as it began
	alone            bool // no other loop of the pool ran meanwhile, inside it or beside it
}

// row is the totals of one kernel and shape.
type row struct {
	description pool.Description
	kernel      *kernel
	merged      bool // a tile is an index, not a call of the kernel

	calls, tiles, threadsUsed, threadsAllowed int64
	length, turnWait                          time.Duration
	busy, threadTime                          time.Duration // of the threads used: in tiles, and in all

	// These are by how much the loops would have been shorter without each cause.
	lostToFewTiles, lostToSlowTile, lostToSleep time.Duration
	// These count the calls that lost much to a cause. One that is rare may be the machine's doing.
	slowTileCalls, asleepCalls int64
}

func (r *row) add(c call, places []place) {
	var used, ran int
	var busy, late, left, lastLeft time.Duration
	for n := range places {
		p := &places[n]
		if p.tiles > 0 {
			used++
			ran += p.tiles
			busy += p.busy
			late += p.began
			left += p.left
			lastLeft = max(lastLeft, p.left)
		}
	}
	r.calls++
	r.tiles += int64(ran)
	r.threadsUsed += int64(used)
	r.threadsAllowed += int64(c.threads)
	r.length += c.length
	r.turnWait += c.turnWait
	r.busy += busy
	r.threadTime += time.Duration(used) * c.length
	if !c.alone || used == 0 { // then an idle thread may have had other work
		return
	}

	threads := time.Duration(c.threads)
	if c.asleep {
		absent := time.Duration(max(min(c.threads, c.tiles)-used, 0)) * c.length
		r.lostToSleep += (late + absent) / threads
		r.asleepCalls++
	}
	// Equal tiles would end after this many rounds, and even the last of them keeps threads waiting.
	rounds := (c.tiles-1)/c.threads + 1
	even := busy / threads
	equalTiles := time.Duration(float64(busy) * float64(rounds) / float64(c.tiles))
	r.lostToFewTiles += max(equalTiles-even, 0)

	waitAtEnd := (time.Duration(used)*lastLeft - left) / threads
	slowTile := waitAtEnd - max(equalTiles-even, 0)
	if used > 1 && isMuch(slowTile, c.length) {
		r.lostToSlowTile += slowTile
		r.slowTileCalls++
	}
}

// isMuch reports whether a loss is worth advice.
func isMuch(loss, total time.Duration) bool { return loss > total/6 }
