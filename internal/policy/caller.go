package policy

import "time"

// Help says when a loop that lacks a worker gets one.
type Help uint8

// The answers.
const (
	HelpNow    Help = iota
	HelpLater       // once the loop has lasted HelpDelay
	HelpIfSlow      // the loop runs on its caller, which asks IsSlow between blocks
)

const (
	// HelpDelay is how long a loop goes without help while the processors are all taken.
	HelpDelay = time.Millisecond

	// shortTime is about how long a sleeping worker takes to come. A shorter loop would end before it had
	// help.
	shortTime = 60 * time.Microsecond

	notShort = time.Hour

	// burstGap is the longest pause within a burst.
	burstGap = DefaultSpin
)

// Caller is the policy's state for one series of loops, which are usually one goroutine's. A burst is
// loops that follow each other closely.
//
// A loop that has all its workers must cost next to nothing, so it is not timed.
type Caller struct {
	Pool *Pool

	loop      uint32        // identifies the present loop, if it is timed
	loopStart time.Duration // 0 unless the present loop is timed
	lastEnd   time.Duration // of the latest loop that was timed or had no help
	unread    time.Duration // the time in loops of those two kinds since the caller last read the load

	busySince time.Duration // when the burst began, or the caller last gave way
	gaveWay   bool          // the caller has given way, and has not read the clock since

	burst        uint32        // identifies the burst, by its first loop
	burstTime    time.Duration // of its loops so far, or notShort if any had a worker
	burstIsShort bool          // history expects the present burst to be short
	history      history
}

// NoteNewGoroutine is called when another goroutine takes over the series.
func (c *Caller) NoteNewGoroutine() { c.busySince = max(c.lastEnd, c.Pool.clock.now()) }

// BeginLoop is called for a loop that lacks a worker. The hash differs between kernels and shapes.
func (c *Caller) BeginLoop(hash uint32) Help {
	c.loop, c.loopStart = hash, Now()
	c.resume(c.loopStart)
	allAsleep := c.Pool.awake.Load() == 0
	if allAsleep && c.loopStart-c.lastEnd > burstGap {
		c.beginBurst()
	}
	inShortBurst := allAsleep && c.burstIsShort && !c.IsSlow(c.loopStart)
	if (inShortBurst || Saturated()) && c.history.isShort(c.loop) {
		return HelpIfSlow
	}
	return HelpForLongLoop()
}

func (c *Caller) beginBurst() {
	load.forgetIfStale(c.loopStart)
	c.history.note(c.burst, c.burstTime < shortTime)
	c.burst, c.burstTime, c.busySince = ^c.loop, 0, c.loopStart
	c.burstIsShort = c.history.isShort(c.burst)
}

// HelpForLongLoop is the answer for a loop that is not expected to be short, or has turned out slow.
func HelpForLongLoop() Help {
	if Saturated() {
		return HelpLater
	}
	return HelpNow
}

// IsSlow reports whether work that was expected to be short has taken too long. It allows twice shortTime, so
// that work of about shortTime does not wake a worker just before it ends.
func (c *Caller) IsSlow(clock time.Duration) bool {
	work := clock - c.loopStart
	if !Saturated() { // then it was the whole burst that was expected to be short
		work += c.burstTime
	}
	return work >= 2*shortTime
}

// HelpDue is when a loop that was told HelpLater must get its help.
func (c *Caller) HelpDue() time.Duration { return c.loopStart + HelpDelay }

// EndLoop is called for every loop. It reports whether the caller must now call GiveWayAsCaller.
func (c *Caller) EndLoop(hadHelp bool) (giveWay bool) {
	timed := c.loopStart != 0
	if timed || !hadHelp { // otherwise a worker keeps the coarse clock up to date
		c.noteEnd(Now())
	}
	if timed {
		c.noteTime(c.lastEnd-c.loopStart, hadHelp)
	} else {
		c.burstTime = notShort
	}
	c.loopStart = 0
	return c.MustGiveWay(max(c.lastEnd, c.Pool.clock.now()))
}

func (c *Caller) noteTime(took time.Duration, hadHelp bool) {
	if hadHelp { // then its time says nothing of how long it would take alone
		took = notShort
	}
	c.history.note(c.loop, took < shortTime)
	c.burstTime = min(c.burstTime+took, notShort)
}

// noteEnd notes the end of a loop, and reads the load if a reading is due. The start of a loop would be a bad
// time for that: whatever woke the caller has often woken another processor too, which counts as running while
// it looks for goroutines.
func (c *Caller) noteEnd(clock time.Duration) {
	c.unread += clock - max(c.loopStart, c.lastEnd)
	c.lastEnd = clock
	if c.unread >= readingInterval {
		c.unread = 0
		load.update(clock, c.Pool)
	}
}

// MustGiveWay reports whether the caller must call GiveWayAsCaller.
func (c *Caller) MustGiveWay(clock time.Duration) bool {
	c.resume(clock)
	c.gaveWay = clock-c.busySince >= callersGiveWayAfter()
	if c.gaveWay && load.hasIdleProcessor() { // the estimate may be stale, and nothing else updates it during a long loop
		load.update(clock, c.Pool)
	}
	return c.gaveWay
}

// resume keeps the time for which the caller gave way from counting as busy.
func (c *Caller) resume(clock time.Duration) {
	if c.gaveWay {
		c.busySince, c.gaveWay = clock, false
	}
}

// LoopStart is when the present loop began, or 0 if it is not timed.
func (c *Caller) LoopStart() time.Duration { return c.loopStart }
