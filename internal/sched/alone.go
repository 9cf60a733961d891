package sched

import "github.com/pthreadpool/pthreadpool/internal/policy"

// A loop that the policy expects to be short begins with no offers. Its caller runs a few large blocks
// in order, and deals what is left only if those take long.

// workAloneWhileQuick is workAsCaller for such a loop.
func (l *loop) workAloneWhileQuick(p *plan, job *Job) (hadHelp bool) {
	next := l.workAlone(p, job)
	if next == job.Tiles || l.stopped() {
		return false
	}
	l.start(p, job, next, policy.HelpForLongLoop())
	return l.workAsCaller(p, job.Tiles-next)
}

// workAlone returns the first tile that it did not claim.
func (l *loop) workAlone(p *plan, job *Job) (next int) {
	r, c := &l.runner, &p.partition
	first, later := c.blocksAlone(job)
	r.loop, r.place, r.partition = l, 0, *c
	r.from, r.steals, r.blockAlone = -1, 0, later
	r.first, r.end = c.tilesOf(0, first)
	r.work(p, l.counters)
	return r.end
}

// blocksAlone returns the units in the first block, and in each later one. The first is small, since it
// shows whether the kernel is as quick as it was. Merged blocks are few, since each slows the kernel.
func (p *partition) blocksAlone(job *Job) (first, later int32) {
	units := int32(p.units())
	quarter := (units + 3) / 4
	switch {
	case !job.Kind.Merged():
		return 1, (units + 7) / 8
	case job.CanEnd: // it can stop only between blocks
		return quarter, quarter
	}
	return quarter, units
}

// claimAlone is claim for workAlone.
func (r *runner) claimAlone() bool {
	r.first = r.end
	if r.end == r.partition.tiles || r.loop.policy.IsSlow(policy.Now()) {
		return false
	}
	first := int32(r.end >> r.partition.unitBits)
	r.first, r.end = r.partition.tilesOf(first, min(first+r.blockAlone, int32(r.partition.units())))
	return true
}
