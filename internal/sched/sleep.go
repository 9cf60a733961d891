package sched

import "github.com/pthreadpool/pthreadpool/internal/policy"

// This file is how workers sleep and are woken. A worker looks for work and falls asleep under
// the scheduler's lock, and whoever brings work wakes it under the same lock.

// wakeUps is the state of the wake-ups that are under way. The scheduler's lock guards it.
type wakeUps struct {
	coming     int     // workers that were woken or are giving way, and will soon look for a place
	forSection int     // further workers that a section wants awake
	toWake     *worker // a list of the workers that unlockAndWake must signal
}

// wakeFanOut is how many sleepers a woken worker wakes. A caller wakes only one, since it has
// tiles to run.
const wakeFanOut = 8

// sleep blocks until the worker is woken. It returns at once if a last look finds work.
func (w *worker) sleep() {
	s := w.scheduler
	w.policy.StopSpinning()
	w.leavePlaceToSleep()
	s.readGOMAXPROCS() // callers read GOMAXPROCS only when a worker is asleep, which under steady load may never happen
	asleep, last := w.tryToFallAsleep()
	if !asleep {
		return
	}
	if last {
		s.Source.AllAsleep()
	}
	w.sleeping.start(policy.Now())
	<-w.wakeUp
	w.sleeping.stop(policy.Now())
	w.policy.NoteRunning()
	w.afterWakeUp()
}

// leavePlaceToSleep gives up the worker's place. With back-to-back loops the place always has an offer, and
// announcing that would keep the worker awake. So if the program needs the worker's processor, the loop is put
// off instead.
func (w *worker) leavePlaceToSleep() {
	if !policy.Saturated() {
		w.position.vacate()
	} else if w.position.free() {
		w.position.loop.putOff(w.clock + policy.HelpDelay)
	}
	w.position = position{}
}

func (w *worker) tryToFallAsleep() (asleep, last bool) {
	s := w.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	if w.dismissed() {
		return false, false
	}
	w.position = w.findPlace()
	if w.position.loop != nil {
		return false, false
	}
	s.asleep.add(w.id)
	w.policy.NoteStopping()
	return true, s.asleep.countBelow(s.Threads) == s.Threads-1
}

// giveWay is a sleep from which the worker wakes by itself, once Go has a processor for it. Until then it counts as
// coming, so that no sleeper is woken for its place.
func (w *worker) giveWay() {
	s := w.scheduler
	s.mu.Lock()
	s.wakeUps.coming++
	s.mu.Unlock()
	w.moveTo(position{})
	w.policy.GiveWay()
	w.clock = policy.Now()
	s.readGOMAXPROCS() // with long tiles the worker gives way after each, and may never try to sleep
	w.afterWakeUp()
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
	s.policy.NoteWaking()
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
		w.wakeUp <- struct{}{}
	}
	policy.WakeIdleProcessor()
}

// Section keeps idle workers awake while body runs. It first wakes as many as may spin, so that
// they come while the caller prepares its first loop.
func (s *Scheduler) Section(body func()) {
	toWake := s.policy.BeginSection(s.usable() - 1)
	defer s.policy.EndSection()
	if toWake > 0 {
		s.mu.Lock()
		s.wakeUps.forSection = toWake
		s.wakeWorkers(1)
		s.unlockAndWake()
	}
	body()
}
