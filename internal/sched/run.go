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

// Run runs tiles 0 to job.Tiles-1 of body and returns the first error of any
// chunk. It panics with a *fault.PanicError if a kernel does. A nil s runs
// every tile on the caller. The end of every tile happens before Run returns.
func Run[B Body, P BodyPointer[B]](s *Scheduler, body *B, job Job) (err error) {
	if job.Tiles == 0 {
		return nil
	}
	if s == nil {
		_, err = runSerial(body, job)
		return err
	}
	job.Flags |= s.flags
	l, lanes := s.reserve(job.Tiles)
	if l == nil {
		ran, err := runSerial(body, job)
		s.serial.loops.Add(1)
		s.serial.tiles.Add(uint64(ran))
		return err
	}

	box := boxFor[B, P](&l.boxes)
	*box = *body
	defer func() {
		if l.published { // a kernel has called runtime.Goexit
			l.finish()
		}
		var none B
		*box = none // an idle pool must not keep the kernel alive
		l.release()
	}()
	return l.lead(box, job, lanes)
}

// reserve finds a free slot and the number of threads to plan for. It returns
// nil if the loop should run on its caller.
func (s *Scheduler) reserve(tiles int) (l *loop, lanes int) {
	lanes = min(tiles, s.Limit())
	if lanes < 2 || s.suspended.Load() > 0 {
		return nil, 0
	}
	for slot := range s.loops {
		l = s.loops[slot]
		if !l.reserved.Load() && l.reserved.CompareAndSwap(false, true) {
			return l, lanes
		}
	}
	return nil, 0
}

func runSerial[B Body](body *B, job Job) (ran int, err error) {
	onCaller(job.Flags, func() { ran, err = (*body).Run(Chunk{End: job.Tiles, signal: &alwaysGoOn}, 0) })
	return ran, err
}

// Finish runs the serial end of a loop as if it were one of its kernels.
func Finish(s *Scheduler, flags Flags, work func()) {
	if s != nil {
		flags |= s.flags
	}
	onCaller(flags, work)
}

// onCaller panics only once work's frames are gone: deferred calls that ran on
// top of them would seem to be inside a kernel.
func onCaller(flags Flags, work func()) {
	if panicked := catchOnCaller(flags, work); panicked != nil {
		panic(panicked)
	}
}

func catchOnCaller(flags Flags, work func()) (panicked *fault.PanicError) {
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
