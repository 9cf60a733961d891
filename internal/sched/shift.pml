/* The coming and going of a C pool's 3 workers, for 2 callers, a Lend and a
 * Close: resident.go and loan.go in ../threads. make model runs it.
 *
 * A block under residents.mu is one atomic step. Loops are reduced to waiting
 * for a worker, which loop.pml shows that they get while a shift is on.
 * Each -DWITHOUT_... removes one guard, and must make the check fail.
 */
#define WORKERS 3

bool wanted[2];           /* an open loop that no worker has drained */
bool on;                  /* the shift */
bool startDriver, busy, closed, quietTimer, mayVisit;
byte loans, shiftsToSpare = 2;

bool cMutex, destroyed;   /* the C pool */
bool item[WORKERS];       /* a worker has yet to take its item of the C loop */
byte inGo;

#define BEGIN busy = true; on = true; startDriver = true

inline resume() {
	if
	:: !busy && !closed && loans == 0 && (wanted[0] || wanted[1]) -> BEGIN
	:: else
	fi
}

inline release() {
#ifdef WITHOUT_LOOK_AT_RELEASE
	busy = false
#else
	atomic { busy = false; resume() }
#endif
}

inline beginCLoop() {
	atomic { assert(busy && !cMutex && !destroyed); cMutex = true; item[0] = true; item[1] = true; item[2] = true }
}

/* The caller steals the items that no worker came for. */
inline endCLoop() {
	atomic { inGo == 0 -> item[0] = false; item[1] = false; item[2] = false; cMutex = false }
}

active proctype driver() {
end:
	do
	:: atomic { startDriver -> startDriver = false };
		beginCLoop();
		!on;
		endCLoop();
		release()
	od
}

active [WORKERS] proctype worker() {
	byte me = _pid - 1;
end:
	do
	:: atomic { item[me] -> item[me] = false; inGo++ };
endServing:
		do
		:: atomic { on && wanted[0] -> wanted[0] = false }
		:: atomic { on && wanted[1] -> wanted[1] = false }
		:: atomic { on && shiftsToSpare > 0 -> shiftsToSpare--; on = false } /* a brief shift ends at any time */
		:: !on -> break
		od;
		inGo--
	od
}

byte callersDone;

active [2] proctype caller() {
	byte me = _pid - 1 - WORKERS;
	bool visiting;
	wanted[me] = true; /* publish */
	if
	:: on
	:: else -> /* recall */
		atomic {
			if
			:: busy || closed || loans > 0
			:: else ->
				if
				:: mayVisit -> busy = true; visiting = true
				:: BEGIN
				fi
			fi
		};
		if
		:: visiting -> beginCLoop(); wanted[me] = false; endCLoop(); release(); quietTimer = true
		:: else
		fi
	fi;
	atomic { !wanted[me] || closed -> wanted[me] = false; callersDone++ }
}

active proctype lender() {
	atomic { /* Borrow */
		if
		:: closed -> goto done
		:: else -> loans++; on = false
		fi
	};
#ifndef WITHOUT_WAIT_IN_BORROW
	!busy;
#endif
	assert(!cMutex && inGo == 0 && !destroyed);
	atomic { assert(!cMutex && !destroyed); loans--; mayVisit = true; quietTimer = true; resume() }; /* Return */
done:
	skip
}

active proctype quieter() {
end:
	do
	:: atomic { quietTimer && (closed || busy || loans > 0) -> quietTimer = false }
	:: atomic { quietTimer && !(closed || busy || loans > 0) -> quietTimer = false; busy = true };
		assert(!destroyed);
		release()
	od
}

active proctype closer() {
	if
	:: true
	:: true -> callersDone == 2 /* or only now, so that a loop with no worker stays stuck */
	fi;
	atomic { closed = true; on = false };
	!busy;
#ifndef WITHOUT_WAIT_FOR_LOANS
	loans == 0;
#endif
	atomic { assert(!cMutex && inGo == 0); destroyed = true }
}
