package sched

import (
	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/policy"
)

func runSerial[B Body](s *Scheduler, body *B, job *Job) (panicked *fault.PanicError, err error) {
	if job.Tiles == 0 {
		return nil, nil
	}
	block := job.Block(0, 0)
	if s != nil {
		s.serial.begun.Add(1)
		defer func() {
			s.serial.tiles.Add(uint64(block.First))
			s.serial.alone.Add(1)
		}()
	}
	panicked = asKernel(s, job.FloatMode, func() {
		sizes := newSerialSizes(job)
		for block.First < job.Tiles && err == nil {
			err = block.contexts.Err()
			if err == nil {
				block.End = block.First + min(sizes.next(), job.Tiles-block.First)
				block.First, err = (*body).Run(block, 0)
			}
		}
	})
	return panicked, err
}

// Block returns a block of the job's tiles after which a Body claims no other.
func (job *Job) Block(first, end int) Block {
	block := Block{First: first, End: end, signal: neverRaised, contexts: job.Contexts}
	if job.CanEnd {
		block.signal = alwaysRaised
	}
	return block
}

// serialSizes gives the number of tiles in each block of a serial loop. Such a loop is usually one
// block. It has several if it must be able to stop, and its Body asks the contexts only between blocks.
type serialSizes struct {
	size      int
	partition partition
	sizer     blockSizer
}

func newSerialSizes(job *Job) (s serialSizes) {
	s.size = job.Tiles
	switch {
	case job.Kind.Merged() && job.CutIfSerial:
		s.partition.set(job, 1)
		half := int32(s.partition.units() - s.partition.units()/2)
		s.size = int(min(s.partition.maxBlock, half)) << s.partition.unitBits
	case job.Kind == Foreign && job.CanEnd:
		s.partition.set(job, 1)
		s.sizer.begin(&s.partition, 0)
	}
	return s
}

func (s *serialSizes) next() int {
	if !s.partition.timed {
		return s.size
	}
	if s.sizer.tiles > 0 {
		s.sizer.measure(&s.partition, policy.Now())
	}
	s.sizer.tiles = s.sizer.quota
	return s.sizer.quota
}

// OnCaller runs work on the calling goroutine, as a kernel of the job's loop. S may be nil.
func OnCaller(s *Scheduler, job Job, work func()) (panicked *fault.PanicError) {
	defer enterFloatScope(s, &job).leave()
	return asKernel(s, job.FloatMode, work)
}

func asKernel(s *Scheduler, mode cpu.FloatMode, work func()) (panicked *fault.PanicError) {
	returned := false
	defer func() {
		if !returned {
			panicked = fault.CaptureOnCaller(recover())
		}
	}()
	if s != nil {
		defer marks.Enter(marks.Kernel, s.Owner).Leave()
	}
	if mode != 0 {
		defer cpu.SetFloatMode(mode).Restore()
	}
	work()
	returned = true
	return nil
}
