package sched

// This file is how workers sleep and are woken. A worker looks for work and falls asleep under
// the scheduler's lock, and whoever brings work wakes it under the same lock.

// wakeUps is the state of the wake-ups that are under way. The scheduler's lock guards it.
type wakeUps struct {
	coming     int     // workers that were woken, and have not yet looked for a place
	forSection int     // further workers that a section wants awake
	toWake     *worker // a list of the workers that unlockAndWake must signal
}

// wakeFanOut is how many sleepers a woken worker wakes. A caller wakes only one, since it has
// tiles to run.
const wakeFanOut = 8

// sleep blocks until the worker is woken. It returns at once if a last look finds work.
func (w *worker) sleep() {
	s := w.scheduler
	w.spinPermit.release()
	w.moveTo(position{})
	s.readGOMAXPROCS() // callers read it only when they find a sleeper, which under steady load they may never do
	asleep, last := w.tryToFallAsleep()
	if !asleep {
		return
	}
	if last {
		s.Source.AllAsleep()
	}
	s.idle.noteSleep()
	w.sleeping.start(now())
	<-w.wakeUp
	ownRunnable.Add(-1)
	w.sleeping.stop(now())
	w.yieldRound = s.yields.round.Load() // a sleep serves as well as a yield
	w.afterWakeUp()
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

// afterWakeUp has a woken worker take a place, and wake others for the vacancies that remain.
func (w *worker) afterWakeUp() {
	s := w.scheduler
	s.mu.Lock()
	s.wakeUps.coming--
	w.position = w.findPlace()
	s.wakeWorkers(wakeFanOut)
	s.unlockAndWake()
}

// wakeWorkers needs mu. It wakes as many sleepers as are needed, up to most.
func (s *Scheduler) wakeWorkers(most int) {
	usable, u := s.usable(), &s.wakeUps
	if !s.asleep.anyBelow(usable) || s.reserved.Load() > 0 {
		u.forSection = 0
		return
	}
	unmet := s.countVacancies(u.coming+most) - u.coming
	for range min(max(unmet, u.forSection), most) {
		w := s.wakeLowest(usable)
		if w == nil {
			return
		}
		u.forSection = max(u.forSection-1, 0)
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
	w.nextToWake, u.toWake = u.toWake, w
	return w
}

// unlockAndWake releases mu before it signals the woken workers, since that takes system calls.
func (s *Scheduler) unlockAndWake() {
	next := s.wakeUps.toWake
	s.wakeUps.toWake = nil
	s.mu.Unlock()
	if next == nil {
		return
	}
	for next != nil {
		w := next
		next = w.nextToWake
		ownRunnable.Add(1)
		w.wakeUp <- struct{}{}
	}
	WakeIdleProcessor()
}

// WakeIdleProcessor gets a goroutine that was just woken onto an idle processor sooner. Go reserves
// the goroutine that was woken last for the waker's own processor, and lets an idle processor take it
// only after 60 µs or more. So this starts an empty goroutine, which takes over that reservation.
func WakeIdleProcessor() {
	ownRunnable.Add(1)
	go func() { ownRunnable.Add(-1) }()
}

// Section keeps idle workers awake while body runs. It first wakes as many as may spin, so that
// they come while the caller prepares its first loop.
func (s *Scheduler) Section(body func()) {
	s.idle.sections.Add(1)
	defer s.idle.sections.Add(-1)
	if s.asleep.anyBelow(s.usable()) {
		s.wakeForSection()
	}
	body()
}

func (s *Scheduler) wakeForSection() {
	wanted := min(s.usable()-1, spinnerBudget())
	s.mu.Lock()
	awake := int(s.serving.Load()) - s.asleep.countBelow(s.Threads)
	s.wakeUps.forSection = max(wanted-awake, 0)
	s.wakeWorkers(1)
	s.unlockAndWake()
}
