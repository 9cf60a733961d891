/* A caller that has run out of blocks, and waits for a worker whose tile runs loops two
 * deep. A stranger's loop uses the same records, and a second worker passes through one.
 *
 * Checked: the caller runs no tile of the stranger's; it comes to an inner loop that
 * needs it, at either depth; and it wakes once its own loop has no helper.
 *
 * The steps are named after the Go functions. Each guard is written HAS(name), and
 * build/model.sh requires an error without it.
 */
mtype = {
	nothing,
	withinAfterJoin, /* the caller asks again, since the record may have a new loop */
	outerIsCleared,  /* as a loop ends */
	secondLook,      /* the caller looks for inner loops after it says that it sleeps */
	recruitInBegin,
	recruitInLeave,
	everyOuterCaller /* recruit wakes them at every depth */
}
#define HAS(guard) (WITHOUT != guard)

#define RECORDS 4 /* the caller's is 0 */
#define NONE RECORDS

bool taken[RECORDS], open[RECORDS], strange[RECORDS], callerAsleep;
byte helpers[RECORDS], outer[RECORDS] = NONE;
#define HAS_ROOM(l) (open[l] && helpers[l] < 1)

/* Follows the outer loops of l, and leaves n at 0 if it is within the caller's. */
inline within(l, anyDepth) {
	n = outer[l];
	do :: n != NONE && n != 0 && anyDepth -> n = outer[n] :: else -> break od
}

inline recruit(l) {
	within(l, HAS(everyOuterCaller));
	atomic { callerAsleep = callerAsleep && n != 0; n = 0 }
}

inline leave(l) {
	atomic { helpers[l]--; yes = HAS_ROOM(l) };
	if :: yes && HAS(recruitInLeave) -> recruit(l) :: else fi
}

inline begin(l, around) {
	atomic { l = (!taken[1] -> 1 : (!taken[2] -> 2 : 3)); taken[l] = true; strange[l] = around == NONE };
	if :: around != NONE -> outer[l] = around :: else fi;
	open[l] = true;
	if :: HAS(recruitInBegin) -> recruit(l) :: else fi
}

inline end(l) {
	if
	:: open[l] = false
	:: !strange[l] -> !open[l] /* its tile lasts until a helper has claimed the other */
	fi;
	helpers[l] == 0;
	outer[l] = (HAS(outerIsCleared) -> NONE : outer[l]);
	atomic { taken[l] = false; l = 0 }
}

/* Sets yes, and sets inner to a loop that the caller should help. */
inline mustWait(lookForInner) {
	atomic { yes = helpers[0] > 0; inner = NONE; other = 1 };
	do /* innerWithRoom */
	:: yes && lookForInner && other < RECORDS ->
		within(other, true);
		atomic { if :: n == 0 && HAS_ROOM(other) -> inner = other; yes = false :: else fi; n = 0; other++ }
	:: else -> other = 0; break
	od
}

proctype caller() {
	byte inner, other, n;
	bool yes;
	do /* awaitHelpers */
	:: mustWait(true);
		if
		:: yes ->
			callerAsleep = true;
			mustWait(HAS(secondLook));
			callerAsleep = callerAsleep && yes;
			!callerAsleep
		:: !yes && inner != NONE -> /* helpInner */
			atomic { yes = HAS_ROOM(inner); helpers[inner]++ };
			if :: yes && HAS(withinAfterJoin) -> within(inner, true) :: else fi;
			if :: yes && n == 0 -> assert(!strange[inner]); open[inner] = false :: else -> n = 0 fi;
			leave(inner)
		:: else -> break
		fi
	od
}

proctype worker() {
	byte middle, innermost, n;
	begin(middle, 0);
	begin(innermost, middle);
	end(innermost);
	end(middle);
	helpers[0]--;
	callerAsleep = false
}

proctype stranger() {
	byte l, n;
	begin(l, NONE);
	end(l)
}

/* It is called away before it has claimed the loop's last tile. */
proctype passingWorker() {
	byte l, n;
	bool yes;
	atomic { select (l : 1 .. 3); helpers[l]++ };
	leave(l)
}

init {
	atomic { helpers[0] = 1; run caller(); run worker(); run stranger(); run passingWorker() }
}
