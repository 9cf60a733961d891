package profile

import (
	"time"

	"github.com/pthreadpool/pthreadpool/internal/pool"
)

// call is one loop that has ended.
type call struct {
	tiles, threads   int  // the threads are those that it could have had, with enough tiles
	kernelCalls      int  // more than the tiles, where the scheduler's tile is a group of the user's
	merged           bool // a tile is an index, not a call of the kernel
	length, turnWait time.Duration
	asleep           bool // a worker for it was, as it began
	alone            bool // no other loop of the pool ran meanwhile, inside it or beside it
}

// places is how many threads the call had work for.
func (c call) places() int { return min(c.threads, c.tiles) }

// kernelCalls is the number of tiles as the loop's caller counts them.
func kernelCalls(d pool.Description, tiles int) int {
	if d.Form != "Reduce" && d.Form != "LegacyRun" {
		return tiles
	}
	return (d.Axes[0].Range-1)/max(d.Axes[0].Tile, 1) + 1
}

// usage is the sums over the threads that ran a tile of one call.
type usage struct {
	threads, tiles        int
	busy, late, waitAtEnd time.Duration
	longestBusy           time.Duration // of one thread
	lastCame              time.Duration // when the thread that left last had come
}

func usageOf(places []place) (u usage) {
	var left, lastLeft time.Duration
	for n := range places {
		p := &places[n]
		if p.tiles > 0 {
			u.threads++
			u.tiles += p.tiles
			u.busy += p.busy
			u.late += p.began
			left += p.left
			u.longestBusy = max(u.longestBusy, p.busy)
		}
		if p.tiles > 0 && p.left > lastLeft {
			lastLeft, u.lastCame = p.left, p.began
		}
	}
	u.waitAtEnd = time.Duration(u.threads)*lastLeft - left
	return u
}

// row is the totals of one kernel and shape.
type row struct {
	description pool.Description
	name        func() string
	merged      bool

	calls, threadsUsed int64
	tiles              float64
	length, turnWait   time.Duration
	busy, threadTime   time.Duration // of the threads used: in tiles, and in all
	causes
}

func (r *row) add(c call, u usage) {
	r.calls++
	r.tiles += float64(u.tiles) * (float64(c.kernelCalls) / float64(c.tiles))
	r.threadsUsed += int64(u.threads)
	r.length += c.length
	r.turnWait += c.turnWait
	r.busy += u.busy
	r.threadTime += time.Duration(u.threads) * c.length
	// A loop that was stopped says nothing of its tiling, nor does a synctest bubble's clock.
	if u.tiles == c.tiles && c.length > 0 {
		r.judge(c, u)
	}
}

func (r *row) total() time.Duration { return r.length + r.turnWait }
