package sched

// This file is how workers sleep and are woken. A worker looks for work and falls asleep under
// the scheduler's lock, and whoever brings work wakes it under the same lock.

// wakeUps is the part of that which the lock guards.
type wakeUps struct {
	coming   int     // workers that were woken, and have not yet looked for a place
	summoned int     // further workers that a section wants awake
	toRing   *worker // a list of those that were woken since the lock was taken
}

// wakeFanOut is how many sleepers a woken worker wakes. A caller wakes only one, since it has
// tiles to run.
const wakeFanOut = 8

// sleep returns at once if its last look finds something to do.
func (w *worker) sleep() {
	s := w.scheduler
	w.permit.release()
	w.moveTo(position{})
	s.readGOMAXPROCS() // under steady load, no caller may ever find a sleeper
	asleep, last := w.tryToFallAsleep()
	if !asleep {
		return
	}
	if last {
		s.Source.AllAsleep()
	}
	s.idle.noteSleep()
	w.resting.start(now())
	<-w.alarm
	ownRunnable.Add(-1)
	w.resting.stop(now())
	w.yieldRound = s.yields.round.Load() // a sleep serves as well as a yield
	w.getUp()
}

func (w *worker) tryToFallAsleep() (asleep, last bool) {
	s := w.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	if w.dismissed() || s.tasks.waiting() {
		return false, false
	}
	w.position = w.findPlace()
	if w.position.loop != nil {
		return false, false
	}
	s.asleep.add(w.id)
	return true, s.asleep.countBelow(s.Threads) == s.Threads-1
}

// getUp has a woken worker take a place, and wake others for the vacancies that remain.
func (w *worker) getUp() {
	s := w.scheduler
	s.mu.Lock()
	s.wakeUps.coming--
	w.position = w.findPlace()
	s.wakeWorkers(wakeFanOut)
	s.unlockAndRing()
}

// wakeWorkers needs mu. It wakes as many sleepers as are needed, up to most.
func (s *Scheduler) wakeWorkers(most int) {
	usable, u := s.usable(), &s.wakeUps
	if !s.asleep.anyBelow(usable) || s.reserved.Load() > 0 {
		u.summoned = 0
		return
	}
	unmet := s.countVacancies(u.coming+most) - u.coming
	for range min(max(unmet, u.summoned), most) {
		w := s.wakeLowest(usable)
		if w == nil {
			return
		}
		u.summoned = max(u.summoned-1, 0)
		w.counters.wakeUps.Add(1)
		s.idle.claimPermits()
	}
}

// countVacancies needs mu. It stops once it has counted enough.
func (s *Scheduler) countVacancies(enough int) (count int) {
	for l := range s.queue.withVacancies() {
		count += l.vacant.countBelow(int(l.places.Load()))
		if count >= enough {
			break
		}
	}
	return count
}

// wakeLowest needs mu. It wakes the first sleeper with a number under limit, if there is one.
// So the same few workers serve a series of small loops.
func (s *Scheduler) wakeLowest(limit int) *worker {
	id := s.asleep.next(1)
	if id >= limit {
		return nil
	}
	w, u := &s.workers[id], &s.wakeUps
	s.asleep.remove(id)
	u.coming++
	w.nextToRing, u.toRing = u.toRing, w
	return w
}

// unlockAndRing releases mu before it rings the woken workers' alarms, which takes system calls.
func (s *Scheduler) unlockAndRing() {
	next := s.wakeUps.toRing
	s.wakeUps.toRing = nil
	s.mu.Unlock()
	if next == nil {
		return
	}
	for next != nil {
		w := next
		next = w.nextToRing
		ownRunnable.Add(1)
		w.alarm <- struct{}{}
	}
	Hurry()
}

// Hurry follows a wake-up. Go keeps the goroutine that was made runnable last for
// the waker's own processor, and lets an idle one take it only after a pause of 60
// µs or more. So an empty goroutine is made runnable after it.
func Hurry() {
	ownRunnable.Add(1)
	go func() { ownRunnable.Add(-1) }()
}

// Section keeps idle workers awake while body runs. It first wakes those that may spin, so that
// they come while the caller prepares its first loop.
func (s *Scheduler) Section(body func()) {
	s.idle.sections.Add(1)
	defer s.idle.sections.Add(-1)
	if s.asleep.anyBelow(s.usable()) {
		s.summon()
	}
	body()
}

func (s *Scheduler) summon() {
	wanted := min(s.usable()-1, spinnerBudget())
	s.mu.Lock()
	awake := int(s.serving.Load()) - s.asleep.countBelow(s.Threads)
	s.wakeUps.summoned = max(wanted-awake, 0)
	s.wakeWorkers(1)
	s.unlockAndRing()
}
