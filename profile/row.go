package profile

import (
	"time"

	"github.com/pthreadpool/pthreadpool/internal/sched"
)

// call describes one finished call of a loop.
type call struct {
	tiles, threads   int  // threads is how many the loop could have had, given enough tiles
	kernelCalls      int  // exceeds tiles where the scheduler's tile is a group of the user's tiles
	merged           bool // a tile is an index, not a call of the kernel
	length, turnWait time.Duration
	isSample         bool  // the recording made it run on one thread
	callsOfC         int64 // by a Go kernel; counted only in a sample
	// A worker that the loop could use was asleep when it began, after a pause that a Section would have bridged.
	sleptForWantOfSection bool
	alone                 bool // no other loop of the pool ran meanwhile, inside it or beside it
}

// places is how many threads the call had work for.
func (c call) places() int { return min(c.threads, c.tiles) }

// kernelCalls returns the number of tiles as the user counts them. Reduce and LegacyRun give the
// scheduler groups of the user's tiles, so for them it differs from the scheduler's count.
func kernelCalls(d sched.Description, tiles int) int {
	if d.Form != "Reduce" && d.Form != "LegacyRun" {
		return tiles
	}
	return (d.Axes[0].Range-1)/max(d.Axes[0].Tile, 1) + 1
}

// usage sums up the threads that ran at least one tile of a call.
type usage struct {
	threads, tiles  int
	busy            time.Duration // the total time in tiles
	late            time.Duration // the total time from the loop's start to each thread's first tile
	waitAtEnd       time.Duration // the total time from each thread's last tile to the end of the loop's last
	longestBusy     time.Duration // the most time that one thread spent in tiles
	lastLeaverBegan time.Duration // when the thread that left last began its first tile
}

func usageOf(places []placeUsage) (u usage) {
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
			lastLeft, u.lastLeaverBegan = p.left, p.began
		}
	}
	u.waitAtEnd = time.Duration(u.threads)*lastLeft - left
	return u
}

// row is the totals of one kernel and shape.
type row struct {
	description sched.Description
	name        func() string
	merged      bool

	calls, threadsUsed int64
	usualCalls         int64 // the calls that are not samples; threadsUsed and the evidence count only those
	tiles              float64
	length, turnWait   time.Duration
	busy, threadTime   time.Duration // the time that the threads used spent in tiles, and in the loop
	causes
	samples
}

func (r *row) add(c call, u usage) {
	r.calls++
	r.tiles += float64(u.tiles) * (float64(c.kernelCalls) / float64(c.tiles))
	r.length += c.length
	r.turnWait += c.turnWait
	r.busy += u.busy
	r.threadTime += time.Duration(u.threads) * c.length
	if !c.isSample {
		r.usualCalls++
		r.threadsUsed += int64(u.threads)
	}
	switch {
	case u.tiles != c.tiles || c.length == 0:
		// A loop that stopped early says nothing about its tiling. Nor does one that took no time, as
		// happens on a synctest bubble's clock.
	case c.isSample:
		r.addSample(c)
	default:
		r.parallel.add(float64(c.length))
		r.judge(c, u)
	}
}

func (r *row) total() time.Duration { return r.length + r.turnWait }
