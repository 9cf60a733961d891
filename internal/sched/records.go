package sched

import (
	"iter"
	"sync"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// records are the loop records of one scheduler. It keeps enough for the loops that usually
// run at once. Further ones are spares, which the garbage collector frees after a burst.
type records struct {
	scheduler *Scheduler
	kept      []atomic.Pointer[loop] // each is made when it is first needed
	spares    *spares
}

// spares are the records beyond the kept ones. They share one set of counters, because Stats must
// still count a spare's loops after it has been collected.
type spares struct {
	pool         sync.Pool
	begun, ended atomic.Uint64
	counters     counters
	_            [cpu.LineSize]byte
}

func (r *records) init(s *Scheduler) {
	r.scheduler, r.spares = s, new(spares)
	r.kept = make([]atomic.Pointer[loop], 32+2*s.Threads)
	r.create(0) // so that a lone caller's first loop allocates no record
}

// take returns a free record. It tries the one at *last first, and notes there which it took.
// So callers that overlap each keep to one record, and touch no other's cache lines.
func (r *records) take(last *int) *loop {
	if *last < len(r.kept) {
		record := r.kept[*last].Load()
		if record != nil && record.tryTake() {
			return record
		}
	}
	return r.search(last)
}

func (l *loop) tryTake() bool {
	uses := l.uses.Load()
	return uses%2 == 0 && l.uses.CompareAndSwap(uses, uses+1)
}

func (r *records) search(last *int) *loop {
	for index := range r.kept {
		if r.kept[index].Load() == nil {
			r.create(index)
		}
		record := r.kept[index].Load()
		if record.tryTake() {
			*last = index
			return record
		}
	}
	r.spares.begun.Add(1)
	l, found := r.spares.pool.Get().(*loop)
	if !found {
		l = newLoop(r.scheduler)
		l.spare, l.counters = true, &r.spares.counters
	}
	l.uses.Add(1)
	return l
}

func (r *records) create(index int) {
	record := newLoop(r.scheduler)
	record.counters = &record.ownCounters
	r.kept[index].CompareAndSwap(nil, record)
}

func (r *records) release(l *loop) {
	l.uses.Add(1)
	if l.spare {
		r.releaseSpare(l)
	}
}

func (r *records) releaseSpare(l *loop) {
	l.leaveQueue() // otherwise the queue would keep it alive until a worker looks there
	r.spares.pool.Put(l)
	r.spares.ended.Add(1)
}

// allKept yields the kept records that have been made.
func (r *records) allKept() iter.Seq[*loop] {
	return func(yield func(*loop) bool) {
		for index := range r.kept {
			record := r.kept[index].Load()
			if record == nil || !yield(record) {
				return
			}
		}
	}
}

// count returns how many loops have had a record, and how many of them still do.
func (r *records) count() (begun uint64, running int) {
	ended := r.spares.ended.Load()
	begun = r.spares.begun.Load()
	for l := range r.allKept() {
		uses := l.uses.Load()
		begun += (uses + 1) / 2
		ended += uses / 2
	}
	return begun, int(begun - ended)
}

// countCallers counts the running loops that did not begin inside another, leaving out those with spare records.
func (r *records) countCallers() (count int) {
	for l := range r.allKept() {
		if l.uses.Load()%2 == 1 && l.outer.Load() == nil {
			count++
		}
	}
	return count
}
