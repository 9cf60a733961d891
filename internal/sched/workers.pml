/* Up to three WORKERS that sleep, wake each other and move between two loops, which take
 * CAPACITY0 and CAPACITY1 helpers.
 *
 * A loop may stay open for ever, and a block may last for ever. Checked, whenever all
 * has come to rest: no worker sleeps while a loop has room; and the loops share the
 * workers evenly, apart from workers in a block that does not end.
 *
 * The steps are named after the Go functions. Each guard is written HAS(name), and
 * build/model.sh requires an error without it.
 */
mtype = {
	nothing,
	secondLook,      /* a worker looks again after it says that it sleeps */
	recruitInBegin,
	cascade,         /* a woken worker wakes others */
	everyLoopCounts, /* the shortfall is that of all loops, not of the one that asks */
	closedLoopsCount, /* and workers in the last blocks of a closed loop are not free */
	moving,          /* a worker looks at the other loops after one has opened */
	lookAfterJoin    /* and after its first block, since others may have chosen as it did */
}
#define HAS(guard) (WITHOUT != guard)

#if WORKERS > 2
#define SCAN atomic /* reading one loop at a time would make the search too large */
#else
#define SCAN
#endif

#define FAN_OUT 2
#define CAPACITY(l) (l == 0 -> CAPACITY0 : CAPACITY1)
#define NONE 2

bool open[2];
byte helpers[2];
#define HAS_ROOM(l) (open[l] && helpers[l] < CAPACITY(l))
#define PLACES(l) (open[l] -> CAPACITY(l) : (HAS(closedLoopsCount) -> helpers[l] : 0))

bool asleep[3];
#define SLEEPERS (asleep[0] + asleep[1] + asleep[2])
#define LOWEST_SLEEPER (asleep[0] -> 0 : (asleep[1] -> 1 : 2))

byte overlapped; /* a bit for each worker: it is to look at the other loops */

/* The shortfall is the places less the workers that are awake. The lock that keeps two
 * wakers from overshooting is left out. */
inline wakeWorkers(most) {
	SCAN {
		n = SLEEPERS - WORKERS;
		n = n + (l == 0 || HAS(everyLoopCounts) -> PLACES(0) : 0);
		atomic { n = n + (l == 1 || HAS(everyLoopCounts) -> PLACES(1) : 0); n = (n > most -> most : (n < 0 -> 0 : n)) }
	};
	atomic { do :: n > 0 -> n--; id = LOWEST_SLEEPER; asleep[id] = false :: else -> id = 0; break od }
}

/* Sets found to the loop with the fewest helpers, of those that have room. */
inline choose() {
	atomic { overlapped = overlapped & ~(1 << _pid); found = (HAS_ROOM(0) -> 0 : NONE); n = (found == 0 -> helpers[0] : WORKERS + 1) };
	atomic { found = (HAS_ROOM(1) && helpers[1] < n -> 1 : found); n = 0 }
}

active [WORKERS] proctype worker() {
	byte l, found = NONE, id;
	short n;
	bool woken;
poll:	SCAN { choose(); if :: found == NONE -> goto sleep :: else fi };
	atomic { /* join */
		l = found; found = NONE;
		if
		:: !HAS_ROOM(l) -> helpers[l]++; goto leave
		:: else -> helpers[l]++
		fi;
		if :: open[1 - l] && HAS(lookAfterJoin) -> overlapped = overlapped | 1 << _pid :: else fi;
		if :: woken && HAS(cascade) -> woken = false :: else -> goto endInLoop fi
	};
	wakeWorkers(FAN_OUT);
endInLoop:
	do
	:: atomic { !open[l]; break }
	:: atomic { !open[l] -> endLastBlock: false }
	:: SCAN { /* calledAway */
			overlapped >> _pid & 1;
			choose();
			atomic { if :: found != NONE && helpers[found % 2] + 1 < helpers[l] -> found = NONE; break :: else -> found = NONE fi }
		}
	od;
leave:	atomic { helpers[l]--; if :: HAS_ROOM(l) :: else -> l = 0; goto idle fi };
	wakeWorkers(1);
idle:	atomic { l = 0; if :: goto poll :: true fi };
sleep:	atomic { woken = true; asleep[_pid] = true };
	SCAN { choose(); atomic { asleep[_pid] = asleep[_pid] && !(found != NONE && HAS(secondLook)); found = NONE } };
endAsleep:
	!asleep[_pid];
	goto poll
}

active [2] proctype caller() {
	byte l = _pid - WORKERS, id;
	short n;
	atomic { open[l] = true; overlapped = (HAS(moving) -> (1 << WORKERS) - 1 : 0) };
	if :: HAS(recruitInBegin) -> wakeWorkers(1) :: else fi;
	if :: open[l] = false :: true fi
}

#define LEFT_SHORT(l) (HAS_ROOM(l) && open[1 - l] && helpers[l] + 1 < helpers[1 - l])

active proctype atRest() {
	timeout;
	assert(SLEEPERS == 0 || !HAS_ROOM(0) && !HAS_ROOM(1));
	assert(!LEFT_SHORT(0) && !LEFT_SHORT(1))
}
