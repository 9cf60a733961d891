/* Up to three WORKERS that sleep, give way, wake each other and move between two records, whose loops have
 * CAPACITY0 and CAPACITY1 places for helpers. With REUSE, the second record has two loops in turn.
 *
 * A loop may have tiles for ever, and its last blocks may last for ever. Checked, whenever all has
 * come to rest: no worker sleeps while an offer waits for a helper; and a loop that
 * has such an offer is not two helpers short of the other.
 *
 * The steps are named after the Go functions. What runs under the scheduler's lock is one step:
 * queue.pml has the races within those. Each guard is written HAS(name), and build/model.sh
 * requires an error without it. */
mtype = {
	nothing,
	wakeInAnnounce,
	cascade,         /* a woken worker wakes others */
	comingFalls,     /* and first stops counting itself as one that will come */
	lookInSleep,
	alertInAnnounce, /* workers in other loops look at the queue after their present blocks */
	lookAfterMove,   /* and after the first block at a new place, since a queued record raises no alert */
	vacateAfterLoop  /* a worker that leaves early gives up its place */
}
#define HAS(guard) (WITHOUT != guard)

#define FAN_OUT 2
#define NONE 8 /* as a position, which is otherwise 4 * record + place */

/* These have a bit for each position. */
byte offered, working, held;
#define ALL(l) (l == 0 -> (2 << CAPACITY0) - 2 : (2 << CAPACITY1) - 2 << 4)
#define COUNT(set, l) ((set >> 4 * (l) + 1 & 1) + (set >> 4 * (l) + 2 & 1) + (set >> 4 * (l) + 3 & 1))
#define VACANCIES(l) (offered & ~held & ALL(l))
#define HELPERS(l) COUNT(held, l)
#define BIT (1 << position)

bool hasTiles[2], queued[2];
byte asleep, alerted; /* these have a bit for each worker */
byte coming;
byte giveWays = 4 - WORKERS; /* limited, so that all can come to rest */
#define ME (1 << _pid)

inline keep(which) { queued[which] = queued[which] && VACANCIES(which) != 0 }

/* Either record may be the first in the queue. Sets l to the one that it finds, or to 2. */
inline leastHelpedLoop() {
	if :: l = 0 :: l = 1 fi;
	keep(l);
	if
	:: queued[l] && HELPERS(l) == 0
	:: else ->
		keep(1 - l);
		l = (queued[1 - l] && (!queued[l] || HELPERS(1 - l) < HELPERS(l)) -> 1 - l : (queued[l] -> l : 2))
	fi
}

/* Places are alike, so it takes the lowest. */
inline findPlace(found) {
	leastHelpedLoop();
	if
	:: l < 2 -> found = 4 * l; do :: VACANCIES(l) >> found & 1 -> break :: else -> found++ od; held = held | 1 << found;
		alerted = alerted | (HAS(lookAfterMove) -> ME : 0)
	:: else
	fi;
	l = 0
}

inline wakeWorkers(most) {
	if
	:: asleep != 0 ->
		if :: l = 0 :: l = 1 fi; /* countVacancies */
		keep(l);
		n = (queued[l] -> COUNT((ALL(l) & ~held), l) : 0);
		if :: n < coming + most -> l = 1 - l; keep(l); n = n + (queued[l] -> COUNT((ALL(l) & ~held), l) : 0) :: else fi;
		n = (n > coming + most -> most : (n > coming -> n - coming : 0));
		do :: n > 0 && asleep != 0 -> n--; coming++; asleep = asleep & asleep - 1 :: else -> break od; /* wakeLowest */
		l = 0; n = 0
	:: else
	fi
}

inline announce(record) {
	queued[record] = true;
	alerted = (HAS(alertInAnnounce) -> (1 << WORKERS) - 1 : 0);
	if :: HAS(wakeInAnnounce) -> wakeWorkers(1) :: else fi
}

inline moveTo(to) {
	if
	:: atomic { position != NONE && offered & BIT; held = held & ~BIT }; atomic { announce(position / 4); position = to; next = NONE }
	:: atomic { position == NONE || !(offered & BIT); held = held & ~BIT; position = to; next = NONE }
	fi
}

active [WORKERS] proctype worker() {
	byte position = NONE, next = NONE, l, n;
poll:	if
	:: atomic { position != NONE && offered & BIT; working = working | BIT; goto endInLoop } /* join */
	:: atomic { queued[0] || queued[1]; findPlace(next); if :: next == NONE -> goto poll :: else fi }; /* moveIfNeeded */
		moveTo(next);
		goto poll
	:: atomic { giveWays > 0; giveWays--; goto giveWay }
	:: moveTo(NONE)
	fi;
	atomic { /* tryToFallAsleep */
		if :: HAS(lookInSleep) -> findPlace(position) :: else fi;
		if :: position != NONE -> goto poll :: else -> asleep = asleep | ME fi
	};
endAsleep:
	atomic { /* afterWakeUp */
		!(asleep & ME);
		coming = coming - HAS(comingFalls);
		findPlace(position);
		if :: HAS(cascade) -> wakeWorkers(FAN_OUT) :: else fi;
		goto poll
	};
giveWay:
	coming++;
	moveTo(NONE);
	goto endAsleep;
endInLoop:
	if
	:: atomic { giveWays > 0; giveWays--; working = working & ~BIT; goto giveWay } /* abandon */
	:: atomic { !hasTiles[position / 4]; offered = offered & ~BIT; working = working & ~BIT; goto poll } /* finish */
	:: atomic { !hasTiles[position / 4] -> endLastBlock: false }
	:: atomic { alerted & ME; n = HELPERS(position / 4); alerted = alerted & ~ME } /* hasReasonToLeave */
	fi;
	atomic { /* neededMoreElsewhere */
		if :: n >= 2 -> leastHelpedLoop() :: else -> l = 2 fi;
		if :: l < 2 && HELPERS(l) + 1 < n -> l = 0; n = 0 :: else -> l = 0; n = 0; goto endInLoop fi;
		alerted = alerted | ME; working = working & ~BIT /* abandon */
	};
	if :: HAS(vacateAfterLoop) -> moveTo(NONE) :: else -> position = NONE fi;
	goto poll
}

active [2] proctype caller() {
	byte record = _pid - WORKERS, l, n;
	byte loops = 1 + (REUSE && record == 1);
endAwaitHelpers:
	do
	:: atomic { /* deal */
			loops > 0 && !(working & ALL(record));
			loops--; hasTiles[record] = true; offered = offered | ALL(record)
		};
		if /* recruit */
		:: ALL(record) & ~held && !(queued[record] && asleep == 0) -> atomic { announce(record) }
		:: else
		fi;
		if :: record == 1 || WORKERS < 3 -> hasTiles[record] = false :: break fi; /* or the search is too large */
		offered = offered & ~(ALL(record) & ~working) /* withdrawOffers */
	od
}

#define WAITS(l) (offered & ~working & ALL(l))
#define LEFT_SHORT(l) (WAITS(l) && hasTiles[0] && hasTiles[1] && HELPERS(l) + 1 < HELPERS(1 - l))

active proctype atRest() {
	timeout;
	assert(asleep == 0 || !WAITS(0) && !WAITS(1));
	assert(!LEFT_SHORT(0) && !LEFT_SHORT(1))
}
