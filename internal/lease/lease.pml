/* The lease of a C pool with two threads, which is wrapped if WRAPPED is true and otherwise made
 * by New. The model has its driver and its timer, a Go loop, a Lend that may give up, a C loop
 * outside Lend, and Close. Close comes last, or at any time if CLOSE_EARLY is true.
 *
 * It checks that:
 *  - nothing hangs. In particular the C loop gets the pool while the Go loop is open, and the
 *    Go loop gets both workers, even if one of them is in a block that stalls;
 *  - no thread serves during a loan;
 *  - each thread that was set up undoes that before Close returns;
 *  - the pool is not used after Close.
 *
 * Steps and variables are named after those in lease.go, thread.go and ../clib/sharing/driver.c.
 * Whatever runs under the lease's mutex is one step. loopOpen stands for the scheduler's Wanted,
 * and state == inC for the lease's away. Recall reads away without the mutex; its race with end
 * is in ../sched/queue.pml. The wait for package initialisation is left out, as is all that
 * affects only speed: pinning the driver, and putting the threads to sleep in C.
 *
 * Each safeguard below is written HAS(name) where it acts. build/model.sh removes them one at
 * a time, and requires an error each time.
 */
mtype = {
	nothing,
	recall,              /* each announcement of a loop asks for a term */
	lookInEnd,           /* end looks for loops that were announced as the threads left */
	lookInReturn,        /* Return looks for loops that were announced during the loan */
	noTermInLoan,        /* no term begins while a loan is on or waiting */
	termCheck,           /* a thread that is late for its term does not serve in the next */
	driverStays,         /* the driver stays in its own item, and so takes no thread's */
	leavingTogether,     /* no thread returns to C until all are out of Serve */
	termTimer,           /* the timer ends a shared pool's term */
	postponeOnTimer,     /* the others go back to work if a long block keeps them waiting */
	noTimerInClose,      /* a late call of the timer does not end the last term */
	leaveAfterLongBlock, /* the threads try to leave again once the long block has ended */
	waitInBorrow,        /* a loan waits until the term has ended */
	exitingTogether,     /* in the last term, no thread returns to C until all have undone their setup */
	joinInStop           /* Close waits for the driver to end before it releases the pool */
}
#define HAS(guard) (WITHOUT != guard)

mtype:where = { inC, inGo, leavingGo }
mtype:where state = inC;
byte loans, serving, inLongBlock;
bool shared, closed, closing, present[2], dismissed[2] = true;
bool armed;      /* the timer is set */
bool hasSetup;   /* the lease has a preparer */
bool anyCame;    /* it has, and some thread has been in Go, so runExits needs a last term */
bool started[2]; /* the thread is set up */
bool exitTerm;   /* the last term has begun */
byte exiting;    /* the threads that have yet to undo their setup in it */

/* A term's number is only ever compared with the latest, so two bits stand for the numbers. */
bool wanted;  /* the driver is asked for the latest term */
bool running; /* the driver's present or last loop is that of the latest term */
#define IS_ON ((running || !HAS(termCheck)) && state != inC)
bool stop, stopped, released;

bool poolMutex; /* the driver's loop holds the C pool's mutex; any other C loop is a single step */
byte items, inItems; /* the items of the driver's loop that are not taken, and those that the threads are in */

bool loopOpen, cLoopWaits;
byte lent;      /* the loans that are on */
byte users = 3; /* goLoop, lender and outsideLend, until each ends */

/* Terms could follow each other for ever, which would hide a hang. So time may stop at any moment.
 * After that the timer fires only where the design relies on it: for a C loop that is waiting,
 * and for workers that are waiting to leave. */
bool timePasses = true;
#define TIMER_RUNS (timePasses || cLoopWaits || state == leavingGo)

inline begin() { state = inGo; wanted = true; running = false }

inline beginIfWanted(asked) {
	if
	:: asked && state == inC && (loans == 0 || !HAS(noTermInLoan)) && (!shared || loopOpen) ->
		begin(); armed = armed || shared && HAS(termTimer)
	:: else
	fi
}

inline end() {
	state = inC; wanted = false; present[0] = false; present[1] = false;
	beginIfWanted(HAS(lookInEnd))
}

/* The Go code does not clear inLongBlock here, but never reads it in leavingGo. Clearing it saves states. */
inline leave() {
	state = leavingGo; inLongBlock = 0; dismissed[0] = true; dismissed[1] = true;
	if :: serving == 0 -> end() :: else -> armed = true fi
}

inline postponeLeaving(asked) {
	if
	:: asked && state == leavingGo && !closing -> state = inGo; inLongBlock = serving
	:: else
	fi
}

inline borrow() { shared = true; loans++; if :: state == inGo && (inLongBlock == 0 || closing) -> leave() :: else fi }

proctype timer() {
endIdle:
	do
	:: atomic { armed && TIMER_RUNS; armed = false }; /* it may be set again before onTimer has the mutex */
		atomic { /* onTimer */
			if
			:: state == inGo && inLongBlock == 0 && (!closing || !HAS(noTimerInClose)) -> leave()
			:: else -> postponeLeaving(HAS(postponeOnTimer))
			fi
		}
	:: atomic { timePasses; timePasses = false }
	od
}

proctype driver() {
	do
	:: atomic { wanted && !running && !stop; running = true }; /* run_term */
		atomic { !poolMutex; assert(!released); poolMutex = true; items = 3 };
		do
		:: atomic { items > 0; items-- }; !(wanted && running && HAS(driverStays))
		:: atomic { items == 0 && inItems == 0; poolMutex = false }; break
		od
	:: stop -> break
	od;
	stopped = true
}

inline serve() {
	do
	:: atomic { IS_ON && state == inGo; assert(lent == 0); serving++; dismissed[w] = false; timed = shared && inLongBlock == 0 };
		do /* Serve */
		:: dismissed[w] || timed && timePasses -> break
		:: loopOpen && w == 0 -> !loopOpen || loans > 0 || cLoopWaits /* a block that stalls */
		:: atomic { timePasses && state == inGo && shared; leave() } /* AllAsleep, which may come after a worker has woken */
		od;
		atomic { /* afterServe */
			serving--; timed = false; dismissed[w] = true;
			if
			:: state == inGo && inLongBlock > 1 -> inLongBlock--
			:: state == inGo && inLongBlock == 1 && !HAS(leaveAfterLongBlock) -> inLongBlock = 0
			:: state == leavingGo -> if :: serving == 0 -> end() :: else fi
			:: else -> leave()
			fi
		}
	:: !IS_ON || state == leavingGo && !HAS(leavingTogether) -> break
	od
}

proctype thread(byte w) {
	bool timed;
endIdle:
	do
	:: atomic { items > 0; items--; inItems++ };
		if
		:: wanted && running -> /* enter; the term may end before the thread is in Go */
			if /* admit */
			:: atomic { !IS_ON || present[w]; anyCame = hasSetup }
			:: atomic { IS_ON && !present[w] && !exitTerm; anyCame = hasSetup; present[w] = true };
				started[w] = hasSetup;
				serve()
			:: atomic { IS_ON && !present[w] && exitTerm; present[w] = true };
				atomic { started[w] = false; exiting-- };
				exiting == 0 || !HAS(exitingTogether)
			fi
		:: else
		fi;
		inItems--
	od
}

proctype goLoop() {
	loopOpen = true; /* announce */
	atomic { beginIfWanted(HAS(recall)) }; /* Recall */
	if :: true :: true -> serving == 2 || closed fi;
	atomic { loopOpen = false; users-- }
}

proctype lender() {
	if
	:: atomic { !closed; borrow() };
		if
		:: atomic { state == inC || !HAS(waitInBorrow); assert(serving == 0); lent++ };
			!poolMutex; /* a C loop */
			lent--
		:: state != inC /* its context has ended, or the wait was refused */
		fi;
		atomic { loans--; beginIfWanted(HAS(lookInReturn)) } /* Return */
	:: true
	fi;
	users--
}

proctype outsideLend() {
	if
	:: atomic { shared && !closed; cLoopWaits = true }; atomic { !poolMutex; cLoopWaits = false }
	:: true
	fi;
	users--
}

init {
	atomic {
		shared = WRAPPED; hasSetup = !WRAPPED;
		beginIfWanted(true);
		run timer(); run driver(); run thread(0); run thread(1);
		run goLoop(); run outsideLend(); run lender()
	};
	users == 0 || CLOSE_EARLY; /* an early Close would hide some hangs, so it is a run of its own */
	closed = true;
	atomic { loans == 0; closing = true };
	atomic { borrow() };
	state == inC;
	atomic { if :: anyCame -> exitTerm = true; exiting = 2; begin() :: else fi }; /* runExits */
	exiting == 0;
	atomic { stop = true; wanted = false };
	stopped || !HAS(joinInStop);
	atomic { assert(!started[0] && !started[1] && serving == 0); released = true }
}
