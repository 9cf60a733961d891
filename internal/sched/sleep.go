package sched

import "sync/atomic"

// A thread that wants to sleep says so, looks once more for what it would wait for,
// and then blocks. Whoever brings that about reads afterwards whether it sleeps.
// Each writes before it reads, so at least one of them sees the other. Of all who
// try to end a sleep, one succeeds; if that is not the sleeper, it rings the alarm.

// sleeper is how a caller sleeps.
type sleeper struct {
	asleep atomic.Bool
	alarm  chan struct{}
}

func (s *sleeper) sleepWhile(waiting func() bool) {
	s.asleep.Swap(true)
	if waiting() || !s.asleep.CompareAndSwap(true, false) {
		<-s.alarm
	}
}

func (s *sleeper) wake() {
	if s.asleep.Load() && s.asleep.CompareAndSwap(true, false) {
		s.alarm <- struct{}{}
	}
}

// sleep reports false if the last look found something to do.
func (w *worker) sleep() (slept bool) {
	s := w.scheduler
	w.permit.release()
	s.readGOMAXPROCS() // under steady load, no caller may ever find a sleeper
	w.woken = true
	s.asleep.add(w.id)
	if w.dismissed() || s.errands.waiting() || w.choose() != nil {
		if s.asleep.remove(w.id) {
			return false
		}
	} else if s.asleep.countBelow(s.Threads) == s.Threads-1 {
		s.AllAsleep()
	}
	w.resting.start(now())
	<-w.alarm
	ownRunnable.Add(-1)
	w.resting.stop(now())
	return true
}

func (w *worker) ring() {
	ownRunnable.Add(1)
	w.alarm <- struct{}{}
}

func (s *Scheduler) wakeWorker(id int) (wasAsleep bool) {
	if wasAsleep = s.asleep.remove(id); wasAsleep {
		s.workers[id].ring()
		Hurry()
	}
	return wasAsleep
}

// Hurry follows a wake-up. Go keeps the goroutine that was made runnable last for
// the waker's own processor, and lets an idle one take it only after a pause of 60
// µs or more. So an empty goroutine is made runnable after it.
func Hurry() {
	ownRunnable.Add(1)
	go func() { ownRunnable.Add(-1) }()
}

// wakeFanOut is how many sleepers a woken worker wakes. A caller wakes only one.
const wakeFanOut = 8

// wakeOthers is called by a worker that has found work.
func (w *worker) wakeOthers() {
	if w.woken {
		w.woken = false
		w.scheduler.wakeWorkers(wakeFanOut)
	}
}

// recruit is called when l has opened, or has room again.
func (l *loop) recruit() {
	for outer := l.outer.Load(); outer != nil; outer = outer.outer.Load() {
		outer.caller.wake()
	}
	if s := l.scheduler; s.Away.Load() {
		s.Recall()
	} else {
		s.wakeWorkers(1)
	}
}

// wakeWorkers wakes as many sleepers as the loops are short of, up to most. It
// takes those of the lowest numbers, so that the same ones serve small loops.
func (s *Scheduler) wakeWorkers(most int) {
	if s.shortfall() == 0 {
		return
	}
	chosen := make([]*worker, 0, wakeFanOut)
	s.waking.Lock()
	for range min(most, s.shortfall()) {
		if id := s.asleep.next(0); id > 0 && id < s.usable() && s.asleep.remove(id) {
			chosen = append(chosen, &s.workers[id])
		}
	}
	s.waking.Unlock()
	for _, w := range chosen {
		s.claimPermits()
		w.counters.wakeUps.Add(1)
		w.ring()
	}
	if len(chosen) > 0 {
		Hurry()
	}
}

// shortfall is how many sleepers the loops could use. Each worker that is awake is
// at work, or will look for a loop before it sleeps.
func (s *Scheduler) shortfall() int {
	usable := s.usable()
	asleep := s.asleep.countBelow(usable)
	if asleep == 0 {
		return 0
	}
	places := int(s.errands.unfinished.Load())
	s.root.each(func(l *loop) {
		if now := l.load(); now.open() {
			places += now.capacity()
		} else {
			places += now.helpers()
		}
	})
	awake := usable - 1 - asleep
	return min(max(places-awake, 0), asleep)
}
