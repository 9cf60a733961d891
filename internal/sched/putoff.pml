/* One record with one place for a helper, one worker, and the watchdog. The caller runs three loops, and
 * may put off any of them. The last lasts for ever. The worker may put off the loop whose place it leaves
 * to sleep. The watchdog fires at any time once it is set, and may find a loop not yet overdue.
 *
 * Checked, whenever all has come to rest: the last loop has its helper.
 *
 * The steps are named after the Go functions. queue.pml has the same queue in finer steps, with two
 * workers. Each guard is written HAS(name), and build/model.sh requires an error without it. */
mtype = {
	nothing,
	setInPutOff,
	setAfterOffer,   /* the caller offers first, and then makes sure that the watchdog is set */
	setAfterLeaving, /* putOff leaves the queue first, and then does so */
	setByWorker,     /* a worker that leaves an offer behind puts the loop off, if it does not announce it */
	unsetBeforeLook, /* the watchdog notes that it is not set, and then looks at the record */
	setAgain         /* it is set again for a loop that is not yet overdue */
}
#define HAS(guard) (WITHOUT != guard)

bool offered, working, vacant = true, queued, asleep, mu, watchdogSet, lastLoop;

inline lock() { atomic { !mu; mu = true } }

/* Sets found if the place is vacant and has an offer. */
inline vacancy() { found = vacant; found = found && offered }

/* Sets found as vacancy does, if the record is in the queue. */
inline keep() {
	if
	:: queued ->
		vacancy();
		if :: !found -> queued = false; vacancy(); queued = found :: else fi
	:: else -> found = false
	fi
}

inline announce() {
	lock();
	queued = true;
	if :: asleep -> keep(); asleep = !found :: else fi;
	atomic { found = false; mu = false }
}

inline setWatchdog() { if :: !watchdogSet -> atomic { !mu; watchdogSet = true } :: else fi }

inline putOff(set) {
	if :: set && !HAS(setAfterLeaving) -> setWatchdog() :: else fi;
	if :: queued -> atomic { !mu; queued = false } :: else fi; /* leaveQueue */
	if :: set && HAS(setAfterLeaving) && HAS(setInPutOff) -> setWatchdog() :: else fi
}

inline findPlace() { keep(); atomic { holds = found; vacant = vacant && !found; found = false } }

active proctype worker() {
	bool holds, found;
	byte putOffs = 2;
	do
	:: atomic { holds && offered; working = true };
		if
		:: atomic { !lastLoop; offered = false; working = false } /* finish */
		:: lastLoop -> break
		fi
	:: atomic { !holds && queued && !mu; mu = true }; findPlace(); mu = false /* moveIfNeeded */
	:: !holds || putOffs > 0 || !offered -> /* sleep */
		if
		:: holds -> /* leavePlaceToSleep */
			atomic { vacant = true; holds = false };
			if
			:: atomic { offered && putOffs > 0; putOffs-- }; putOff(HAS(setByWorker))
			:: offered -> announce()
			:: !offered
			fi
		:: else
		fi;
		lock();
		findPlace();
		atomic { asleep = !holds; mu = false };
endAsleep:	!asleep
	od
}

active proctype watchdog() {
	bool found, early = true;
endUnset:
	do
	:: watchdogSet ->
		if :: HAS(unsetBeforeLook) -> atomic { !mu; watchdogSet = false } :: else fi;
		vacancy();
		if :: !HAS(unsetBeforeLook) -> watchdogSet = false :: else fi;
		if
		:: atomic { found && early; found = false; early = false };
			if :: HAS(setAgain) -> setWatchdog() :: else fi
		:: found -> announce()
		:: !found
		fi
	od
}

inline runLoop() {
	if
	:: offered = true; /* recruit */
		if :: vacant && (!queued || asleep) -> announce() :: else fi
	:: HAS(setAfterOffer) -> offered = true; putOff(true)
	:: !HAS(setAfterOffer) -> putOff(true); offered = true
	fi
}

active proctype caller() {
	bool found;
	byte loops;
	do
	:: loops < 2 -> runLoop(); atomic { !working; offered = false; loops++ } /* withdraw */
	:: else -> break
	od;
	lastLoop = true;
	runLoop()
}

active proctype atRest() {
	timeout;
	assert(working)
}
