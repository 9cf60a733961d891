package sched

import (
	"time"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/policy"
)

// A loop that the policy expects to end before it would get help begins with no offers. Its caller runs a few large
// blocks in order, and deals what is left only if those take long. Such a loop often follows a pause, and then each
// cache line of code on its way costs about 20 ns. So it uses no plan, no share and no runner.

// mayBeginAlone is false for a C loop that a context can stop, since that needs blocks of blockTime.
func (job *Job) mayBeginAlone() bool { return job.Kind != Foreign || !job.CanEnd }

// beginAlone runs such a loop, and counts the helpers that ran any of its tiles.
func (l *loop) beginAlone(body Body, job *Job, places int) (helpers int) {
	next, wantsHelp := l.runAloneWhileQuick(body, job, places)
	if !wantsHelp {
		return 0
	}
	var p plan
	p.set(body, job, places)
	l.start(&p, job, next, policy.HelpForLongLoop())
	return l.workAsCaller(&p, job.Tiles-next)
}

// runAloneWhileQuick returns the first tile that it did not run. If it wants help, tryStart has succeeded, and that
// tile begins a unit.
func (l *loop) runAloneWhileQuick(body Body, job *Job, places int) (next int, wantsHelp bool) {
	returned := false
	defer func() {
		if !returned {
			l.fail(fault.CaptureOnCaller(recover()), nil)
		}
		l.counters.add(next, 0)
	}()
	if job.FloatMode != 0 {
		defer cpu.SetFloatMode(job.FloatMode).Restore()
	}
	sizes := newAloneSizes(job, places)
	block := job.Block(0, sizes.first())
	var err error
	for !wantsHelp && !block.Stopped() {
		next, err = body.Run(block, 0)
		if err != nil || next != block.End || next == job.Tiles {
			break
		}
		spent := policy.Now() - l.policy.LoopStart()
		left := l.policy.TimeAlone() - spent
		wantsHelp = left <= 0 && l.scheduler.tryStart(job)
		block.First, block.End = next, next+min(sizes.next(next, spent, left), job.Tiles-next)
	}
	if err != nil || next < block.End && !wantsHelp { // the kernel has failed, or a context has ended
		l.fail(nil, err)
	}
	returned = true
	return next, wantsHelp
}

// aloneSizes gives the number of tiles in each block.
type aloneSizes struct {
	firstUnits, mostUnits int
	unitBits              uint8
}

// newAloneSizes makes the first block small, since it shows whether the kernel is as quick as it was. Later ones
// are limited too, since later tiles may be slower. Merged blocks are few, since each slows the kernel.
func newAloneSizes(job *Job, places int) aloneSizes {
	unitBits := unitBitsOf(job, places)
	lastUnit := (job.Tiles - 1) >> unitBits
	eighth, quarter := lastUnit/8+1, lastUnit/4+1
	if !job.Kind.Merged() {
		return aloneSizes{1, eighth, unitBits}
	}
	usual := usualMergedBlock(unitBits)
	first := min(quarter, usual)
	if job.CanEnd { // it can stop only between blocks
		return aloneSizes{first, max(eighth, first), unitBits}
	}
	return aloneSizes{first, max(quarter, 4*usual), unitBits}
}

func (s aloneSizes) first() int { return s.firstUnits << s.unitBits }

// next sizes a block to end when the time that is left does, by the speed of the tiles so far.
func (s aloneSizes) next(tilesRun int, spent, left time.Duration) int {
	fitting := int64(tilesRun>>s.unitBits) * int64(left) / int64(spent+1)
	return int(max(min(fitting, int64(s.mostUnits)), 1)) << s.unitBits
}
