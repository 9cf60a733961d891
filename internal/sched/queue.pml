/* One record with two places for helpers, and two workers that take them, give them up, sleep,
 * and are dismissed once by a source such as the lease. The caller runs a loop of 2 to FIRST_PLACES
 * places, and then one of 3. That one lasts for ever, and so may a block of it.
 *
 * Checked, whenever all has come to rest: no offer waits for a helper while a worker sleeps or
 * is away. Also, no two workers hold one place.
 *
 * The steps are named after the Go functions. Those under the scheduler's lock are separate
 * wherever a thread without the lock can come between them. Each guard is written HAS(name),
 * and build/model.sh requires an error without it. */
mtype = {
	nothing,
	recruitAfterOffers, /* the caller offers first, and then reads which places are vacant */
	placesBeforeLook,   /* and by then it has told how many places the loop has */
	announceInVacate,
	lookAfterVacating,  /* a helper frees its place first, and then looks for an offer */
	stillQueued,        /* willBeFound needs the record in the queue */
	secondLookInKeep,
	vacateInSleep,
	lookInSleep,
	vacateInServe,
	recallInAnnounce,
	lookAfterAway       /* the source says that it is away, and then asks Wanted */
}
#define HAS(guard) (WITHOUT != guard)

bool offered[3], working[3], vacant[3] = true;
byte places;
bool queued, linked; /* the record's flag, and whether it is in the list */
bool mu;
bool asleep[2];
byte coming, serving = 2;
bool dismissed, away, lastLoop;
byte back; /* the workers whose Serve has returned */

#define VACANCY(place) (place < n && vacant[place] && offered[place])

inline lock() { atomic { !mu; mu = true } }

/* Sets found to a vacant place with an offer, or to 0. */
inline vacancy() {
	n = places;
	if
	:: atomic { VACANCY(1); found = 1; n = 0 }
	:: atomic { !VACANCY(1); found = 0 }; atomic { found = (VACANCY(2) -> 2 : 0); n = 0 }
	fi
}

/* Sets found as vacancy does, for a record that is in the queue. */
inline keep() {
	if
	:: linked ->
		vacancy();
		if
		:: found == 0 ->
			queued = false;
			if :: HAS(secondLookInKeep) -> vacancy() :: else fi;
			atomic { queued = found != 0; linked = queued }
		:: else
		fi
	:: else
	fi
}

/* It wakes one at most: workers.pml has the fan-out. */
inline wakeWorkers() {
	if
	:: asleep[0] || asleep[1] ->
		keep();
		atomic { /* countVacancies */
			if
			:: found != 0 && (places > 1 && vacant[1]) + (places > 2 && vacant[2]) > coming ->
				n = !asleep[0]; asleep[n] = false; coming++
			:: else
			fi;
			found = 0; n = 0
		}
	:: else
	fi
}

inline beginIfWanted() {
	lock();
	keep();
	atomic { mu = false; if :: found != 0 && away -> away = false; dismissed = false :: else fi; found = 0 }
}

inline announce() {
	atomic { lock(); queued = true; linked = true };
	wakeWorkers();
	mu = false;
	if :: away && HAS(recallInAnnounce) -> beginIfWanted() :: else fi
}

inline vacate() {
	if
	:: place != 0 ->
		atomic { yes = offered[place] && !HAS(lookAfterVacating) };
		vacant[place] = true;
		atomic { yes = (HAS(lookAfterVacating) -> offered[place] : yes); place = 0 };
		if :: atomic { yes && HAS(announceInVacate); yes = false }; announce() :: else -> yes = false fi
	:: else
	fi
}

/* Leaves the place that it has taken in next. */
inline findPlace() {
	do
	:: keep();
		if :: found == 0 -> break :: else -> found = 0 fi;
		vacancy(); /* takePlace, which may prefer the other place */
		if
		:: atomic { found == 1 && vacant[2] && offered[2]; next = 2; vacant[2] = false; found = 0; break }
		:: atomic { found != 0; assert(vacant[found]); next = found; vacant[found] = false; found = 0; break }
		:: found == 0
		fi
	od
}

inline help() {
	if
	:: atomic { offered[place] = false; working[place] = false } /* finish */
	:: atomic { lastLoop; endLongBlock: false }
	:: working[place] = false; vacate() /* abandon */
	fi
}

active [2] proctype worker() {
	byte place, next, found, n;
	bool yes;
	do
	:: atomic { place != 0 && offered[place]; working[place] = true }; help()
	:: atomic { linked && !mu; mu = true }; /* moveIfNeeded */
		findPlace();
		mu = false;
		if :: next != 0 -> vacate(); atomic { place = next; next = 0 } :: else fi
	:: !dismissed -> /* sleep */
		if :: HAS(vacateInSleep) -> vacate() :: else fi;
		lock();
		if :: !dismissed && HAS(lookInSleep) -> findPlace() :: else fi;
		atomic { yes = !dismissed && next == 0; asleep[_pid] = yes; mu = false };
		if
		:: yes ->
endAsleep:		atomic { !asleep[_pid] && !mu; mu = true; coming--; yes = false }; /* afterWakeUp */
			findPlace();
			wakeWorkers();
			mu = false
		:: else
		fi;
		atomic { place = next; next = 0 }
	:: atomic { dismissed; serving-- }; /* Serve returns */
		if :: HAS(vacateInServe) -> vacate() :: else -> place = 0 fi;
		back++;
endAway:	atomic { !dismissed; back--; serving++ }
	od
}

active proctype source() {
	byte found, n;
	dismissed = true; /* Dismiss */
	atomic { !mu; coming = coming + asleep[0] + asleep[1]; asleep[0] = false; asleep[1] = false };
endLeaving:
	atomic { back == 2; away = true };
	if :: HAS(lookAfterAway) -> beginIfWanted() :: else fi
}

/* The rest of willBeFound is no guard here: with a fixed limit, a worker that sleeps and a source
 * that is away have both dropped the record. */
inline recruit(count) {
	if :: HAS(placesBeforeLook) -> places = count :: else fi;
	if
	:: vacant[1] || count > 2 && vacant[2] ->
		yes = queued || !HAS(stillQueued); /* willBeFound */
		yes = yes && serving == 2;
		yes = yes && !asleep[0] && !asleep[1];
		if :: yes -> yes = false :: else -> announce() fi
	:: else
	fi;
	places = count
}

inline runLoop(count) {
	if :: !HAS(recruitAfterOffers) -> recruit(count) :: else fi;
	offered[1] = true;
	offered[2] = count > 2;
	if :: HAS(recruitAfterOffers) -> recruit(count) :: else fi
}

active proctype caller() {
	byte found, n, count;
	bool yes;
	select (count : 2 .. FIRST_PLACES);
	runLoop(count);
	atomic { !working[1]; offered[1] = false }; /* withdraw */
	atomic { !working[2]; offered[2] = false; count = 0; lastLoop = true };
	runLoop(3)
}

#define WAITS(place) (offered[place] && !working[place])

/* A worker that is back while another is in a long block is the source's to send out again. */
active proctype atRest() {
	timeout;
	assert(!WAITS(1) && !WAITS(2) || !asleep[0] && !asleep[1] && !away)
}
