package sched

import (
	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/policy"
)

// A loop that the policy expects to end before it would get help begins with no offers. Its caller runs a few large
// blocks in order, and deals what is left only if those take long. Such a loop often follows a pause, and then each
// cache line of code on its way costs about 20 ns. So it uses no plan, no share and no runner.

// beginAlone runs such a loop, and counts the helpers that ran any of its tiles.
func (l *loop) beginAlone(body Body, job *Job, places int) (helpers int) {
	next := l.runAloneWhileQuick(body, job, places)
	if next == job.Tiles || l.stopped() {
		return 0
	}
	var p plan
	p.set(body, job, places)
	l.start(&p, job, next, policy.HelpForLongLoop())
	return l.workAsCaller(&p, job.Tiles-next)
}

// runAloneWhileQuick returns the first tile that it did not run. Unless the loop has stopped or ended, that
// tile begins a unit.
func (l *loop) runAloneWhileQuick(body Body, job *Job, places int) (next int) {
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
	first, later := blocksAlone(job, places)
	block := job.Block(0, first)
	var err error
	for !block.Stopped() {
		next, err = body.Run(block, 0)
		if err != nil || next != block.End || next == job.Tiles || l.policy.IsSlow(policy.Now()) {
			break
		}
		block.First, block.End = next, next+min(later, job.Tiles-next)
	}
	if err != nil || next < block.End { // the kernel has failed, or a context has ended
		l.fail(nil, err)
	}
	returned = true
	return next
}

// blocksAlone returns the tiles in the first block, and in each later one. The first is small, since it
// shows whether the kernel is as quick as it was. Merged blocks are few, since each slows the kernel.
func blocksAlone(job *Job, places int) (first, later int) {
	unitBits := unitBitsOf(job, places)
	lastUnit := (job.Tiles - 1) >> unitBits
	quarter := (lastUnit/4 + 1) << unitBits
	switch {
	case !job.Kind.Merged():
		return 1 << unitBits, (lastUnit/8 + 1) << unitBits
	case job.CanEnd: // it can stop only between blocks
		return quarter, quarter
	}
	return quarter, job.Tiles
}
