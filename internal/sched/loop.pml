/* One record, in which a caller runs two loops while two helpers come and go.
 *
 * Checked: each tile runs exactly once, before its loop returns; no two threads have
 * one place; a helper uses a plan only while its loop lasts; the caller wakes.
 *
 * A step is one atomic operation of the Go function that it is named after. Each guard
 * is written HAS(name), and build/model.sh requires an error without it. The script also
 * sets TILES, of each loop. */
mtype = {
	nothing,
	boundsFromTheAdd, /* a claim trusts what its add returned, not what it loaded */
	clipping,         /* a block ends where the other end's claims begin */
	emptyShareOnly,   /* a share leaves the unclaimed set only once a claim has found it empty */
	addInOpen,        /* open keeps the count of the helpers about to be turned away */
	lookInJoin,       /* a helper stays only if its add found room */
	placeTaking,      /* a helper takes a place that is free */
	freeingWhileOpen, /* and frees it, unless the loop has closed */
	freeingInEnd,     /* the caller frees the rest */
	closing,          /* a thread that finds no share closes the loop */
	waitForHelpers,
	secondLook,       /* the caller looks again after it says that it sleeps */
	wakeInLeave
}
#define HAS(guard) (WITHOUT != guard)

/* The state, which is one word in Go. */
bool open;
byte helpers, capacity;
#define HAS_ROOM (open && helpers < capacity)

byte places;             /* stands for the plan; 0 between loops */
short first[3], past[3]; /* each share's bounds, also one word */
byte unclaimed;          /* a bit for each share */
bool occupied[3], ran[TILES], callerAsleep;

#define MEMBER(share) (unclaimed >> ((share) % 3) & 1)

/* The add of a claim, which leaves the block in lo and hi.
 * Blocks have 1 or 2 tiles, whatever the share has left. */
inline add() {
	if :: size = 1 :: size = 2 fi;
	if :: HAS(boundsFromTheAdd) -> lo = first[from]; hi = past[from] :: else fi;
	last = hi - lo <= size;
	if
	:: from == place -> first[from] = first[from] + size; hi = (last && HAS(clipping) -> hi : lo + size)
	:: else -> past[from] = past[from] - size; lo = (last && HAS(clipping) -> lo : hi - size)
	fi;
	if :: first[from] >= past[from] -> first[from] = 0; past[from] = 0 :: else fi; /* empty shares are all alike */
	size = 0; last = false
}

inline work(mayLeaveEarly) {
	do
	:: if /* claim loads the bounds, and adds unless they have met */
		:: atomic { first[from] >= past[from]; assert(places > 0) }
		:: atomic { first[from] < past[from]; if :: !HAS(boundsFromTheAdd) -> lo = first[from]; hi = past[from] :: else fi };
			atomic { add() }
		fi;
		atomic {
			found = lo < hi;
			if :: found && !HAS(emptyShareOnly) -> unclaimed = unclaimed & ~(1 << from) :: else fi;
			do /* the body */
			:: lo < hi -> assert(lo >= 0 && lo < TILES && !ran[lo]); ran[lo] = true; lo++
			:: else -> lo = 0; hi = 0; break
			od;
			if :: found && mayLeaveEarly -> found = false; from = 0; break :: true fi
		};
		if
		:: atomic { found; found = false }
		:: atomic { !found; unclaimed = unclaimed & ~(1 << from) }; /* nextShare */
			if
			:: atomic { unclaimed != 0; do :: MEMBER(from) -> break :: else -> from = (from + 1) % 3 od }
			:: atomic { unclaimed == 0; from = 0; open = open && !HAS(closing); break }
			fi
		fi
	od
}

inline runLoop(threads) {
	atomic { /* deal */
		places = threads;
		for (from : 0 .. threads - 1) {
			first[from] = TILES * from / threads; past[from] = TILES * (from + 1) / threads
		};
		unclaimed = (1 << threads) - 1; from = 0
	};
	atomic { open = true; capacity = threads - 1; helpers = (HAS(addInOpen) -> helpers : 0) };
	work(false);
	do /* awaitHelpers */
	:: helpers == 0 || !HAS(waitForHelpers) -> break
	:: else ->
		callerAsleep = true;
		if :: helpers == 0 && HAS(secondLook) -> callerAsleep = false :: else fi;
		!callerAsleep
	od;
	atomic { /* end */
		for (from : 0 .. TILES - 1) { assert(ran[from]); ran[from] = false };
		if :: HAS(freeingInEnd) -> occupied[1] = false; occupied[2] = false :: else fi;
		places = 0
	}
}

active proctype caller() {
	byte place, from, size;
	short lo, hi;
	bool last, found;
	runLoop(3);
	runLoop(2)
}

active [2] proctype helper() {
	byte place, from, size;
	short lo, hi;
	bool last, found, yes;
endIdle:
	do
	:: HAS_ROOM ->
		atomic { yes = HAS_ROOM || !HAS(lookInJoin); helpers++ }; /* join */
		if
		:: atomic { /* takePlace */
				yes;
				place = (occupied[1] && HAS(placeTaking) -> 2 : 1);
				assert(place < places && !occupied[place]);
				occupied[place] = true; from = place; yes = false
			};
			work(true);
			yes = open && HAS(freeingWhileOpen); /* help */
			atomic { occupied[place] = occupied[place] && !yes; yes = false; place = 0 }
		:: else
		fi;
		atomic { assert(helpers > 0); helpers--; yes = !HAS_ROOM && helpers == 0 }; /* leave */
		atomic { callerAsleep = callerAsleep && !(yes && HAS(wakeInLeave)); yes = false }
	od
}
