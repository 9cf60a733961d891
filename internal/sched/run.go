package sched

import (
	"github.com/pthreadpool/pthreadpool/internal/callstack"
	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/fault"
)

// Job is what the scheduler must know of a loop besides its Body.
type Job struct {
	Tiles int
	Flags Flags

	// Merged says that the Body hands a whole chunk to one kernel call, so a
	// thread cannot be called back from it.
	Merged bool
}

// Run runs tiles 0 to job.Tiles-1 of body, and returns the first panic and the
// first error of any chunk. A nil s runs every tile on the caller. The end of
// every tile happens before Run returns.
func Run[B Body, P BodyPointer[B]](s *Scheduler, body *B, job Job) (panicked *fault.PanicError, err error) {
	if s == nil {
		return runSerial(s, body, job)
	}
	job.Flags |= s.flags
	lanes := min(job.Tiles, s.Limit())
	l := s.reserve(lanes)
	if l == nil {
		return runSerial(s, body, job)
	}

	box := boxFor[B, P](&l.boxes)
	*box = *body
	defer func() {
		if l.published { // a kernel has called runtime.Goexit, or one of leadSolo's has panicked
			l.abort(recover())
			l.finish()
		}
		var none B
		*box = none // an idle pool must not keep the kernel alive
		if l.stopped.Load() {
			panicked, err = l.takeFailure()
		}
		l.turns.Add(1)
	}()
	if l.maySolo(job) {
		l.leadSolo(box, job, lanes)
	} else {
		l.lead(box, job, lanes)
	}
	return nil, nil
}

// reserve finds a free slot. It returns nil if the loop should run on its caller.
func (s *Scheduler) reserve(lanes int) *loop {
	if lanes > 1 && s.suspended.Load() == 0 {
		for _, l := range s.loops {
			if turns := l.turns.Load(); turns%2 == 0 && l.turns.CompareAndSwap(turns, turns+1) {
				return l
			}
		}
	}
	return nil
}

func runSerial[B Body](s *Scheduler, body *B, job Job) (panicked *fault.PanicError, err error) {
	if job.Tiles == 0 {
		return nil, nil
	}
	ran := 0
	panicked = onCaller(job.Flags, func() { ran, err = (*body).Run(Chunk{End: job.Tiles, signal: &alwaysGoOn}, 0) })
	if s != nil {
		s.serial.loops.Add(1)
		s.serial.tiles.Add(uint64(ran))
	}
	return panicked, err
}

// Finish runs the serial end of a loop as if it were one of its kernels.
func Finish(s *Scheduler, flags Flags, work func()) *fault.PanicError {
	if s != nil {
		flags |= s.flags
	}
	return onCaller(flags, work)
}

func onCaller(flags Flags, work func()) (panicked *fault.PanicError) {
	returned := false
	defer func() {
		if !returned {
			panicked = fault.Capture(recover())
		}
	}()
	if flags&DisableDenormals != 0 {
		defer cpu.DisableDenormals().Restore()
	}
	callstack.AsKernel(work)
	returned = true
	return nil
}
