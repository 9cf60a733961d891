/* The lease of a C pool with two threads, WRAPPED or made by New: its driver and timer,
 * a Go loop, a Lend that may give up, a C loop outside Lend, and Close. That comes last,
 * or with CLOSE_EARLY at any time.
 *
 * Checked: nothing hangs. In particular the C loop gets the pool while the Go loop is
 * open, and the Go loop gets both workers, even if one is in a block that stalls. No
 * thread serves during a loan. Each thread that was set up exits, before Close returns.
 * The pool is not used after that.
 *
 * The steps are named after the Go and C functions. What runs under the lease's mutex is
 * one step. Of the scheduler, loopOpen stands for Wanted. The lease's away is state == inC,
 * and ../sched/queue.pml has the race between Recall, which reads it without the mutex, and end.
 * Each guard is written HAS(name), and build/model.sh requires an error without it.
 */
mtype = {
	nothing,
	recall,           /* each announcement of a loop asks for a term */
	lookInEnd,        /* end looks for loops that were announced as the threads left */
	lookInReturn,
	noTermInLoan,
	termCheck,        /* a thread that is late for its term is no worker of the next */
	driverStays,      /* in its item, and so takes no thread's */
	leavingTogether,
	termTimer,
	stayOnTimer,      /* the others go back to work if a straggler keeps them */
	noTimerInClose,   /* a call of the timer that is late does not end the term of the exits */
	leaveAfterStraggler,
	waitInBorrow,
	exitingTogether,
	joinInStop
}
#define HAS(guard) (WITHOUT != guard)

mtype:where = { inC, inGo, leavingGo }
mtype:where state = inC;
byte loans, serving, stragglers;
bool shared, armed, present[2], dismissed[2] = true;
bool hasSetup, anyCame, started[2], exitTerm, closed, closing;
byte exiting;

/* Terms are only compared with the latest, so these two stand for their numbers. */
bool wanted;  /* the driver is asked for the latest term */
bool running; /* its present or last loop is that term's */
#define IS_ON ((running || !HAS(termCheck)) && state != inC)
bool stop, stopped, released;

bool poolMutex; /* the driver holds it; other C loops take one step */
byte items, inItems; /* of the driver's loop: not taken, and taken by the pool's threads */

bool loopOpen, cLoopWaits;
byte lent, users = 3;

/* Terms could follow each other for ever, which would hide a hang. So time may stand
 * still from any moment on, except for what has a right to the timer. */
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

inline leave() {
	state = leavingGo; stragglers = 0; dismissed[0] = true; dismissed[1] = true;
	if :: serving == 0 -> end() :: else -> armed = true fi
}

inline stayForStragglers(asked) {
	if
	:: asked && state == leavingGo && !closing -> state = inGo; stragglers = serving
	:: else
	fi
}

inline borrow() { shared = true; loans++; if :: state == inGo && (stragglers == 0 || closing) -> leave() :: else fi }

proctype timer() {
endIdle:
	do
	:: atomic { armed && TIMER_RUNS; armed = false }; /* it may be set again before it has the mutex */
		atomic { /* onTimer */
			if
			:: state == inGo && stragglers == 0 && (!closing || !HAS(noTimerInClose)) -> leave()
			:: else -> stayForStragglers(HAS(stayOnTimer))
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
	:: atomic { IS_ON && state == inGo; assert(lent == 0); serving++; dismissed[w] = false; timed = shared && stragglers == 0 };
		do /* Serve */
		:: dismissed[w] || timed && timePasses -> break
		:: loopOpen && w == 0 -> !loopOpen || loans > 0 || cLoopWaits /* a block that stalls */
		:: atomic { timePasses && state == inGo && shared; leave() } /* AllAsleep, which may be stale */
		od;
		atomic { /* afterServe */
			serving--; timed = false; dismissed[w] = true;
			if
			:: state == inGo && stragglers > 1 -> stragglers--
			:: state == inGo && stragglers == 1 && !HAS(leaveAfterStraggler) -> stragglers = 0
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
	users == 0 || CLOSE_EARLY; /* which would end some of the hangs */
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
