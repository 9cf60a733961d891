/* Publish, join, offer, park, wake and the end of a shift, for 3 workers and 2
 * callers. README.md says what is checked; make model runs it.
 *
 * The steps follow the atomic operations of the Go code, whose function names
 * the inlines bear. A loop's lanes are merged into one count of unclaimed tiles.
 * Tiles wait for each other here, so that a lost wake-up becomes a deadlock.
 *
 * All at once is too much to search, so there are three scenarios. -DWIDE has a
 * loop that needs all three workers, and -DREUSE two loops in one slot, each
 * beside a second caller's loop. -DOFFER has one caller, and a chunk given back.
 * -DCLOSE_EARLY lets the shift end at any time.
 * Each -DWITHOUT_... removes one guard, and must make the check fail.
 */
#define WORKERS 3
#if defined(WIDE)
#define LANES(slot) (4 - 2 * slot)
#define LOOPS(slot) 1
#elif defined(OFFER)
#define LANES(slot) (3 - slot)
#define LOOPS(slot) (1 - slot)
#else
#define LANES(slot) 2
#define LOOPS(slot) (2 - slot)
#endif

/* Slot 1 begins at worker 3. */
#define LANE_OF(slot, w) ((w - 1 + slot) % WORKERS + 1)
#define WORKER_AT(slot, lane) ((lane - 1 + 2 * slot) % WORKERS + 1)
#define NOBODY 2
#define NO_GIVER 255

typedef Loop {
	bool open;
	byte serial;
	bool seated[WORKERS + 1];
	byte drained[WORKERS + 1];
	byte unclaimed, unfinished;
	bool valid; /* the description may be read */
	bool callerAsleep, callerAlarm
}
Loop loops[2];

bool asleep[WORKERS + 1], alarm[WORKERS + 1];
byte wokenFor[WORKERS + 1];
byte sleepers;
bool on = true;
byte giver = NO_GIVER; /* the process that gave back a chunk */

#define L loops[slot]
#define WANTS(s, w) (loops[s].open && loops[s].serial != loops[s].drained[w] && LANE_OF(s, w) < LANES(s))
#ifdef OFFER /* one loop, whose serial number counts offers */
#define MAY_JOIN L.open
#else
#define MAY_JOIN (L.open && L.serial == L.drained[id])
#endif

inline wakeCaller() {
	atomic {
		if
		:: L.callerAsleep -> L.callerAsleep = false; L.callerAlarm = true
		:: else
		fi
	}
}

/* Sets ok. One step here: after a cancel, the sleeper can only wait for the ring. */
inline wake(target, reason) {
	atomic {
		ok = asleep[target];
		if
		:: ok -> asleep[target] = false; sleepers--; wokenFor[target] = reason; alarm[target] = true
		:: else
		fi
	}
}

inline wakeWorkers(from, count) {
	if
	:: sleepers == 0
	:: else ->
		atomic { n = from; left = count };
		do
		:: atomic { n < LANES(slot) && left > 0 -> wake(WORKER_AT(slot, n), slot); left = left - ok; ok = 0; n++ }
		:: atomic { !(n < LANES(slot) && left > 0) -> n = 0; left = 0; break }
		od
	fi
}

/* Runs tiles until none is unclaimed. With ownLaneOnly it may end at any time,
 * since the other tiles may be in other lanes, unless it has given some back. */
inline work(waits, ownLaneOnly) {
	do
	:: atomic { ownLaneOnly && giver != _pid -> break }
	:: atomic { L.unclaimed > 0 -> assert(L.valid); L.unclaimed-- };
		atomic { !(waits) || L.unclaimed == 0 || !on -> L.unfinished-- }
#ifdef OFFER
	:: atomic { L.unclaimed > 1 && slot == 0 && giver == NO_GIVER && !(waits) -> giver = _pid; L.unclaimed = L.unclaimed - 2 };
		atomic { L.unfinished--; L.unclaimed++ }; /* cutShort */
		atomic { L.open = true; L.serial++ };     /* offer */
		wakeCaller();
		wakeWorkers(1, 1)
#endif
	:: atomic { L.unclaimed == 0 -> assert(L.valid); break }
	od
}

/* Sets ok. The seats are read one at a time. */
inline anySeated() {
	atomic { n = 1; ok = false };
	do
	:: atomic { n < LANES(slot) && !ok -> ok = L.seated[n]; n++ }
	:: atomic { !(n < LANES(slot) && !ok) -> n = 0; break }
	od
}

proctype caller(byte slot) {
	byte n, left, round;
	bool ok;
	do
	:: round == LOOPS(slot) -> break
	:: else ->
		atomic { /* publish */
			round++;
			L.unclaimed = LANES(slot); L.unfinished = LANES(slot); L.valid = true;
			L.serial++; L.open = true
		};
		wakeWorkers(1, 1);
		work(round == 1, false);
finish:	L.open = false;
		do
		:: anySeated();
			if
			:: !ok -> break
			:: atomic { ok && L.unclaimed > 0 -> ok = false }; work(false, false)
			:: atomic { ok && L.unclaimed == 0 -> L.callerAsleep = true };
#ifndef WITHOUT_CALLERS_SECOND_LOOK
				anySeated();
#endif
				if
				:: atomic { (!ok || L.unclaimed > 0) && L.callerAsleep -> L.callerAsleep = false }
				:: atomic { L.callerAlarm -> L.callerAlarm = false }
				fi
			fi
		od;
#ifndef WITHOUT_SECOND_CLOSE
		if
		:: L.open -> goto finish
		:: else
		fi;
#endif
		atomic { assert(L.unfinished == 0); L.valid = false }
	od
}

proctype worker(byte id) {
	byte slot, n, left;
	bool ok, first;
	do
	:: !on -> break
	:: atomic { /* poll */
			if
			:: WANTS(0, id) -> slot = 0
			:: WANTS(1, id) -> slot = 1
			fi;
			L.drained[id] = L.serial;
			first = true
		};
join:	L.seated[LANE_OF(slot, id)] = true;
		if
#ifdef WITHOUT_TICKET_CHECK_WHEN_SEATED
		:: work(false, first)
#elif defined(WIDE)
		:: MAY_JOIN -> work(slot == 0, first)
		:: else
#else
		:: MAY_JOIN -> work(false, first)
		:: else
#endif
		fi;
		L.seated[LANE_OF(slot, id)] = false; /* leave */
		wakeCaller();
#ifndef WITHOUT_LOOK_AFTER_LEAVING
		if
		:: atomic { first && L.open && L.unclaimed > 0 -> first = false }; goto join
		:: atomic { !(first && L.open && L.unclaimed > 0) -> first = false; slot = 0 }
		fi
#else
		atomic { first = false; slot = 0 }
#endif
	:: atomic { sleepers++; asleep[id] = true }; /* park, at any time */
#ifndef WITHOUT_WORKERS_SECOND_LOOK
		ok = WANTS(0, id);
		ok = ok || WANTS(1, id) || !on;
#endif
		if
		:: atomic { ok && asleep[id] -> asleep[id] = false; sleepers--; ok = false }
		:: atomic { alarm[id] -> alarm[id] = false; slot = wokenFor[id]; wokenFor[id] = 0; ok = false };
#ifndef WITHOUT_WAKE_TREE
			if
			:: slot != NOBODY && L.open -> wakeWorkers(LANE_OF(slot, id) + 1, 2)
			:: else
			fi;
#endif
			slot = 0
		fi
	od
}

init {
	bool ok;
	atomic { run worker(1); run worker(2); run worker(3); run caller(0); run caller(1) };
#ifndef CLOSE_EARLY
	_nr_pr == 1 + WORKERS; /* the callers are done */
#endif
	on = false; /* Shift.End */
	wake(1, NOBODY);
	wake(2, NOBODY);
	wake(3, NOBODY)
}
