package sched

import "github.com/pthreadpool/pthreadpool/internal/policy"

// This file is how helpers take places and give them up. A worker keeps its place from one loop
// to the next, so back-to-back loops run only the first lines of recruit.

// position is a place of one record. The zero value is none.
type position struct {
	loop  *loop
	place int
}

func (p position) share() *share { return &p.loop.shares[p.place] }

// abandon is how a helper leaves a loop that may have tiles left. The offer stands.
func (p position) abandon() {
	p.share().abandon()
	p.loop.caller.wakeIfAwaiting(p.place)
}

// askForHelp asks the policy when workers should come to the loop, unless every place has a helper already.
func (l *loop) askForHelp(body Body, job *Job, places int) policy.Help {
	l.policy.HoldsThread, l.policy.IsNested = job.HoldsThread, l.outer.Load() != nil
	if !l.vacant.anyBelow(places) && !l.policy.BurstMayBeShort() {
		return policy.HelpNow
	}
	help := l.policy.BeginLoop(hashOf(body, job.Tiles))
	if l.scheduler.fixedHelp != nil {
		help = *l.scheduler.fixedHelp
	}
	if help == policy.HelpIfSlow && !job.mayBeginAlone() {
		return policy.HelpLater
	}
	return help
}

// recruit makes sure that helpers come to the vacant places now.
func (l *loop) recruit() {
	if l.vacant.anyBelow(int(l.places.Load())) && !l.willBeFound() {
		l.announce()
	}
}

// willBeFound reports whether l is still in the queue from an earlier loop, and all who could
// help it are awake and so will look there. Then the caller need not take the lock, which matters
// when there are many callers.
func (l *loop) willBeFound() bool {
	s := l.scheduler
	mustWakeCaller := l.outer.Load() != nil && s.queue.sleepingCallerCount.Load() > 0
	return l.queued.Load() && s.awakeBelow(s.usable()) && !mustWakeCaller
}

// announce makes it known that l has an offer at a vacant place.
func (l *loop) announce() {
	s := l.scheduler
	s.mu.Lock()
	s.queue.add(l)
	s.alerts.Add(1)
	s.wakeOuterCallers(l)
	s.wakeWorkers(1)
	s.unlockAndWake()
	s.Source.Recall()
}

// vacate gives up a place. It frees the place and then looks for an offer, while a caller makes
// its offer and then looks for vacant places. So at least one of the two announces the loop.
func (p position) vacate() {
	if p.free() {
		p.loop.announce()
	}
}

// free frees the place, if p is one, and reports whether it has an offer.
func (p position) free() (offered bool) {
	if p.loop == nil {
		return false
	}
	p.loop.vacant.add(p.place)
	return p.share().offered()
}

// vacancy returns a vacant place that has an offer, the preferred one if it can, or else 0.
func (l *loop) vacancy(preferred int) int {
	if l.vacant.has(preferred) && l.shares[preferred].offered() {
		return preferred
	}
	places := int(l.places.Load())
	for place := l.vacant.next(1); place < places; place = l.vacant.next(place + 1) {
		if l.shares[place].offered() {
			return place
		}
	}
	return 0
}

// helpers counts the threads that hold a place in the record's latest loop.
func (l *loop) helpers() int {
	places := int(l.places.Load())
	return places - 1 - l.vacant.countBelow(places)
}

// takePlace needs mu. It returns no position if the offers have ended meanwhile.
func (l *loop) takePlace(preferred int) position {
	place := l.vacancy(preferred)
	if place == 0 {
		return position{}
	}
	l.vacant.remove(place)
	return position{l, place}
}

// leastHelpedLoop needs mu. It returns the loop with the fewest helpers, of those that have a vacancy.
func (s *Scheduler) leastHelpedLoop() (found *loop, fewest int) {
	for l := range s.queue.withVacancies() {
		helpers := l.helpers()
		if found == nil || helpers < fewest {
			found, fewest = l, helpers
		}
		if fewest == 0 {
			break
		}
	}
	return found, fewest
}

// findPlace needs mu. It takes a place in the least helped loop. The worker prefers the place of
// its own number, so that it gets the same share in every loop, and has its data in cache.
func (w *worker) findPlace() position {
	s := w.scheduler
	for w.mayHelp() {
		l, _ := s.leastHelpedLoop()
		if l == nil {
			break
		}
		found := l.takePlace(w.id)
		if found.loop != nil {
			// This makes the worker check the queue again after its first block. A new loop may begin in the
			// record that the worker is leaving, and need the worker more. If that record is still in the
			// queue, the new loop is not announced, so no alert would tell the worker.
			w.alerts = s.alerts.Load() - 1
			return found
		}
	}
	return position{}
}

// moveIfNeeded takes an idle worker to a loop that has a vacancy. It does not wait for the lock,
// since many idle workers see a loop come into the queue at once, and they will try again.
func (w *worker) moveIfNeeded() {
	s := w.scheduler
	if !s.mu.TryLock() {
		return
	}
	found := w.findPlace()
	s.mu.Unlock()
	if found.loop != nil {
		w.moveTo(found)
	}
}

func (w *worker) moveTo(next position) {
	w.position.vacate()
	w.position = next
}

// neededMoreElsewhere reports whether a loop has a vacancy and at least two helpers fewer than the worker's
// own. If another thread has the lock, looked is false and the worker must ask again later.
func (w *worker) neededMoreElsewhere() (needed, looked bool) {
	s := w.scheduler
	helpers := w.position.loop.helpers()
	if helpers < 2 || s.queue.empty() {
		return false, true
	}
	if !s.mu.TryLock() {
		return false, false
	}
	defer s.mu.Unlock()
	other, fewest := s.leastHelpedLoop()
	return other != nil && fewest+1 < helpers, true
}

// Wanted reports whether a loop has a place for a worker.
func (s *Scheduler) Wanted() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	l, _ := s.leastHelpedLoop()
	return l != nil && s.usable() > 1
}
