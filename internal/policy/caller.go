package policy

import (
	"time"

	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// Help says when a loop that lacks a worker gets one.
type Help uint8

// The answers.
const (
	HelpNow    Help = iota
	HelpLater       // once the loop has lasted HelpDelay
	HelpIfSlow      // the loop runs on its caller, for as long as TimeAlone says
)

const (
	// HelpDelay is how long a loop whose help is put off runs before a worker is woken.
	HelpDelay = time.Millisecond

	// shortTime is about how long a sleeping worker takes to come. A shorter loop would end before it had
	// help.
	shortTime = 60 * time.Microsecond

	// burstGap is the longest pause within a burst.
	burstGap = DefaultSpin
)

// Caller is the policy's state for one series of loops, which are usually one goroutine's. A burst is
// loops that follow each other closely.
//
// A loop that has all its workers must cost next to nothing, so it is usually not timed.
type Caller struct {
	pool *Pool

	// These describe the present loop's goroutine.
	Busy        *marks.Busy
	HoldsThread bool // it is known to be locked to its thread
	IsNested    bool // it is inside another loop

	loop      uint32        // identifies the present loop, if it is timed
	loopStart time.Duration // 0 unless the present loop is timed
	lastEnd   time.Duration // of the latest loop that was timed
	unread    time.Duration // the time in such loops since the caller last read the load

	burst        uint32        // identifies the burst, by its first loop
	burstWork    time.Duration // how long its timed loops would have taken alone, up to HelpDelay
	burstIsShort bool          // history expects the present burst to be short
	witness      witness
	history      history
}

// Init readies c.
func (c *Caller) Init(p *Pool) {
	c.pool = p
	c.witness.init()
}

// BurstMayBeShort reports whether a loop must call BeginLoop although it has all its workers. Otherwise a short
// burst that a worker is quick enough to join would never be seen to be short.
func (c *Caller) BurstMayBeShort() bool { return c.burstWork < shortTime }

// BeginLoop is called for a loop that lacks a worker, and starts timing it. The hash differs between kernels and
// sizes.
func (c *Caller) BeginLoop(hash uint32) Help {
	c.loop, c.loopStart = hash, Now()
	c.resume(c.loopStart)
	allAsleep := c.pool.awake.Load() == 0
	if allAsleep && c.loopStart-c.lastEnd > burstGap {
		c.beginBurst()
	}
	past := c.history.of(c.loop)
	inShortBurst := allAsleep && c.burstIsShort && c.TimeAlone() > 0
	endsBeforeHelp := inShortBurst && past.work() < shortTime || Saturated() && past.work() < HelpDelay
	switch {
	case !endsBeforeHelp:
		return HelpForLongLoop()
	case !past.finishesAlone():
		return HelpLater
	}
	return HelpIfSlow
}

func (c *Caller) beginBurst() {
	load.forgetIfStale(c.loopStart)
	c.history.note(c.burst, c.burstWork, false)
	c.burst, c.burstWork = ^c.loop, 0
	if !c.IsNested { // a nested loop's pause was spent in the outer loop
		c.Busy.Since = c.loopStart
	}
	c.burstIsShort = c.history.of(c.burst).work() < shortTime
}

// HelpForLongLoop is the answer for a loop that is not expected to be short, or has turned out slow.
func HelpForLongLoop() Help {
	if Saturated() {
		return HelpLater
	}
	return HelpNow
}

// TimeAlone is how long a loop that was told HelpIfSlow may run alone. With a processor free, its burst gets twice
// shortTime, so that work of about shortTime does not wake a worker just before it ends.
func (c *Caller) TimeAlone() time.Duration {
	if Saturated() {
		return HelpDelay
	}
	return 2*shortTime - c.burstWork
}

// HelpDue is when a loop that was told HelpLater must get its help.
func (c *Caller) HelpDue() time.Duration { return c.loopStart + HelpDelay }

// EndLoop is called for every loop, with the number of helpers that ran its tiles. It reports whether the caller
// must now call GiveWayAsCaller.
func (c *Caller) EndLoop(helpers int) (giveWay bool) {
	if c.loopStart == 0 { // the loop has a worker, which keeps the coarse clock up to date
		return c.MustGiveWay(max(c.lastEnd, c.pool.clock.now()))
	}
	c.lastEnd = Now()
	c.noteTime(c.lastEnd-c.loopStart, helpers)
	c.loopStart = 0
	// The start of a loop would be a bad time to read the load: whatever woke the caller has often woken another
	// processor too, which counts as running while it looks for goroutines.
	if c.unread >= readingInterval {
		c.unread = 0
		load.update(c.lastEnd, c.pool)
	}
	return c.MustGiveWay(c.lastEnd)
}

func (c *Caller) noteTime(took time.Duration, helpers int) {
	work := took * time.Duration(1+helpers) // the most that it would have taken alone
	c.history.note(c.loop, work, helpers == 0)
	c.burstWork = min(c.burstWork+work, HelpDelay)
	c.unread += took
}

// MustGiveWay reports whether the caller must call GiveWayAsCaller.
func (c *Caller) MustGiveWay(clock time.Duration) bool {
	c.resume(clock)
	limit := GiveWayAfter
	if c.HoldsThread || c.Busy.IsWorker {
		limit = lockedGiveWayAfter
	}
	if clock-c.Busy.Since < limit {
		return false
	}
	if c.witness.ran() {
		c.beginBusyTime(clock)
		return false
	}
	c.Busy.GaveWay = true
	if load.hasIdleProcessor() { // the estimate may be stale, and nothing else updates it during a long loop
		load.update(clock, c.pool)
	}
	return true
}

// resume keeps the time for which the caller gave way from counting as busy.
func (c *Caller) resume(clock time.Duration) {
	if c.Busy.GaveWay {
		c.beginBusyTime(clock)
	}
}

func (c *Caller) beginBusyTime(clock time.Duration) {
	c.Busy.Since, c.Busy.GaveWay = clock, false
	if Saturated() { // otherwise a witness would cost loops on an empty machine more than it saves
		c.witness.start()
	}
}

// LoopStart is when the present loop began, or 0 if it is not timed.
func (c *Caller) LoopStart() time.Duration { return c.loopStart }
