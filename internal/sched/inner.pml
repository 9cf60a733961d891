/* A caller that has run out of blocks, and waits for a worker whose tile runs loops two deep.
 * A stranger's loop uses the same records, and a second worker passes through one. Each record
 * has one place for a helper, and may still be in the queue from an earlier loop.
 *
 * Checked: the caller runs no tile of the stranger's; it comes to an inner loop that
 * needs it, at either depth; and it wakes once its own loop has no helper.
 *
 * The steps are named after the Go functions. A look at one record under the scheduler's lock is
 * one step: queue.pml has the races within it. Each guard is written HAS(name), and
 * build/model.sh requires an error without it. */
mtype = {
	nothing,
	withinAfterJoin,  /* the caller asks again, since the record may have a new loop */
	outerIsCleared,   /* as a loop ends */
	secondLook,       /* the caller looks after it says that it sleeps */
	searchUnalerted,  /* and then searches the queue even if there was no alert */
	mustWakeCaller,   /* an inner loop that is still queued is announced if a caller sleeps */
	wakeInAnnounce,
	everyOuterCaller, /* at every depth */
	announceInVacate
}
#define HAS(guard) (WITHOUT != guard)

#define RECORDS 4 /* the caller's is 0 */
#define NONE RECORDS

bool taken[RECORDS], strange[RECORDS], offered[RECORDS], working[RECORDS], held[RECORDS], queued[RECORDS];
byte outer[RECORDS] = NONE;
bool hasInner, listed, callerAsleep; /* of the caller's loop */
bool alerted;                        /* since the caller's latest search */
#define HAS_VACANCY(l) (offered[l] && !held[l])

/* Follows the outer loops of l, and leaves n at 0 if it is within the caller's. */
inline within(l, anyDepth) {
	n = outer[l];
	do :: n != NONE && n != 0 && anyDepth -> n = outer[n] :: else -> break od
}

inline announce(l) {
	atomic {
		queued[l] = true; alerted = true;
		within(l, HAS(everyOuterCaller)); /* wakeOuterCallers */
		callerAsleep = callerAsleep && !(listed && n == 0 && HAS(wakeInAnnounce)); n = 0
	}
}

inline vacate(l) {
	held[l] = false;
	if :: offered[l] && HAS(announceInVacate) -> announce(l) :: else fi
}

inline begin(l, around) {
	atomic { l = (!taken[1] -> 1 : (!taken[2] -> 2 : 3)); taken[l] = true; strange[l] = around == NONE };
	if :: around != NONE -> outer[l] = around; hasInner = hasInner || around == 0 :: else fi; /* link */
	offered[l] = true;
	if /* recruit, with every worker awake */
	:: !held[l] ->
		if
		:: around != NONE && listed && HAS(mustWakeCaller) -> announce(l)
		:: else -> if :: queued[l] :: else -> announce(l) fi
		fi
	:: else
	fi
}

inline end(l) {
	if
	:: atomic { !working[l]; offered[l] = false } /* withdraw */
	:: !strange[l] -> !offered[l] /* its tile lasts until a helper has run the other */
	fi;
	outer[l] = (HAS(outerIsCleared) -> NONE : outer[l]);
	atomic { taken[l] = false; l = 0 }
}

/* Sets yes, and sets inner to a loop in which the caller has taken the place. */
inline mustWait() {
	atomic { yes = working[0]; other = (yes && alerted -> 1 : RECORDS); alerted = alerted && !yes };
	do /* findInnerPlace */
	:: atomic {
			other < RECORDS && hasInner;
			queued[other] = queued[other] && HAS_VACANCY(other);
			within(other, true);
			if :: n == 0 && queued[other] -> held[other] = true; inner = other; yes = false; other = RECORDS :: else -> other++ fi;
			n = 0
		}
	:: atomic { other == RECORDS || !hasInner; other = 0; break }
	od
}

inline helpInner() {
	atomic { yes = offered[inner]; working[inner] = yes }; /* join */
	if :: yes && HAS(withinAfterJoin) -> within(inner, true) :: else fi;
	atomic { /* finish, or abandon */
		if :: yes && n == 0 -> assert(!strange[inner]); offered[inner] = false :: else fi;
		working[inner] = false; yes = false; n = 0
	};
	vacate(inner);
	inner = NONE
}

proctype caller() {
	byte inner = NONE, other, n;
	bool yes;
	do /* awaitHelpers */
	:: atomic { working[0]; alerted = true }; /* awaitHelper */
		mustWait();
		if
		:: yes = false /* it spins, or has found what it looked for */
		:: yes ->
			listed = true;
			alerted = alerted || HAS(searchUnalerted);
			callerAsleep = true; /* sleepWhile */
			if :: HAS(secondLook) -> mustWait() :: else fi;
			callerAsleep = callerAsleep && yes;
			!callerAsleep;
			atomic { listed = false; yes = false }
		fi;
		if :: inner != NONE -> helpInner() :: else fi
	:: else -> break
	od
}

proctype worker() {
	byte middle, innermost, n;
	begin(middle, 0);
	begin(innermost, middle);
	end(innermost);
	end(middle);
	working[0] = false;
	callerAsleep = false
}

proctype stranger() {
	byte l, n;
	begin(l, NONE);
	end(l)
}

/* It takes a place, and leaves early before it has run a tile. */
proctype passingWorker() {
	byte l, n;
	atomic { select (l : 1 .. 3); if :: held[l] -> l = 0 :: else -> held[l] = true fi };
	if :: l != 0 -> vacate(l) :: else fi
}

init {
	atomic {
		if :: true :: queued[1] = true; queued[2] = true; queued[3] = true fi;
		working[0] = true; run caller(); run worker(); run stranger(); run passingWorker()
	}
}
