package sched

import (
	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
)

func runSerial[B Body](s *Scheduler, body *B, job *Job) (panicked *fault.PanicError, err error) {
	if job.Tiles == 0 {
		return nil, nil
	}
	block, size := Block{signal: neverRaised, contexts: job.Contexts}, job.Tiles
	if job.CanEnd {
		block.signal = alwaysRaised
	}
	if job.Kind.merged() && job.CutIfSerial {
		size = serialBlockSize(job.Tiles, job.Kind)
	}
	if s != nil {
		s.serial.begun.Add(1)
		defer func() {
			s.serial.tiles.Add(uint64(block.First))
			s.serial.alone.Add(1)
		}()
	}
	panicked = OnCaller(s, job.Flags, func() {
		for block.First < job.Tiles && err == nil {
			if err = block.contexts.Err(); err == nil {
				block.End = block.First + min(size, job.Tiles-block.First)
				block.First, err = (*body).Run(block, 0)
			}
		}
	})
	return panicked, err
}

// OnCaller runs work as a kernel of a loop with the given flags. S may be nil.
func OnCaller(s *Scheduler, flags Flags, work func()) (panicked *fault.PanicError) {
	returned := false
	defer func() {
		if !returned {
			panicked = fault.Capture(recover())
		}
	}()
	if s != nil {
		flags |= s.Flags
		defer marks.Enter(marks.Kernel, s.Owner).Leave()
	}
	if flags&DisableDenormals != 0 {
		defer cpu.DisableDenormals().Restore()
	}
	work()
	returned = true
	return nil
}
