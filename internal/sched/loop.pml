/* One record, in which a caller runs a loop with shares of SHARE0, SHARE1 and SHARE2 tiles, and
 * then one with two shares of one tile. Each helper keeps its place, and may be called away or
 * never come. Any tile may fail, and any thread may be told that another is idle.
 *
 * Checked: no tile runs twice or after its loop has returned, and each runs unless one has
 * failed; a helper reads only the plan of the present loop; no plan outlasts its loop; the
 * caller wakes, once for each sleep; and it answers tiles that were given back.
 *
 * The steps are named after the Go functions. A compare-and-swap that is repeated until it
 * succeeds is one step. Each guard is written HAS(name), and build/model.sh requires an error
 * without it. */
mtype = {
	nothing,
	swapInClaim,      /* a claim fails if the word has changed since it was loaded */
	swapInJoin,
	swapInWithdraw,
	planBeforeOffer,
	abandoning,       /* a helper that leaves early leaves its tiles in the word */
	tilesKeepOffer,   /* and withdraw leaves them there too */
	planGoesInFinish,
	planGoesFirst,    /* before the word, since the next offer may follow that at once */
	planGoesInWithdraw,
	signalIsCleared,  /* as a loop ends */
	waitForHelpers,
	secondLook,       /* the caller looks again after it says that it sleeps */
	takingTheWakeUp,  /* and takes the wake-up from a helper that has ended that sleep first */
	wakeInHelp,
	emptyShareOnly,   /* tiles go back only into an empty share */
	backToOwnShare,   /* and its thread claims from there again */
	wakeInAnswer,
	endedOffersOnly   /* offerAgain leaves the other words alone */
}
#define HAS(guard) (WITHOUT != guard)

/* Each share's word. */
byte first[3], past[3];
bool offered[3], working[3];
#define HAS_TILES(share) (first[share] < past[share])
#define CAN_JOIN (offered[place] && !working[place])

byte places;  /* of the present loop, or 0 */
byte plan[3]; /* each share's copy of that */
bool stopped, givenBack; /* the signal */
#define GIVEN_BACK (givenBack && !stopped)
byte awaited;
bool wakeUp;
bool ran[SHARE0 + SHARE1 + SHARE2], failed;

#define DONE 3 /* the share after the last */

inline setWord(share, isOffered) {
	first[share] = 0; past[share] = 0; offered[share] = isOffered; working[share] = false
}

inline wake() {
	if
	:: atomic { awaited != 0; awaited = 0 }; atomic { assert(!wakeUp); wakeUp = true }
	:: else
	fi
}

/* Takes one or two tiles of the bounds in lo and hi, and leaves the block there. */
inline swap() {
	if
	:: from == place -> if :: hi = lo + 1 :: hi > lo + 1 -> hi = lo + 2 fi; first[from] = hi
	:: else -> if :: lo = hi - 1 :: hi > lo + 1 -> lo = hi - 2 fi; past[from] = lo
	fi;
	if :: !HAS_TILES(from) -> first[from] = 0; past[from] = 0 :: else fi /* empty shares are all alike */
}

inline nextShare() { from = (from + 1) % places; from = (from == place -> DONE : from) }

/* A helper may skip any share but its own, which includes all that the set of emptied ones can do. */
inline take() {
	do
	:: atomic { from != DONE && HAS_TILES(from) && HAS(swapInClaim); lo = first[from]; hi = past[from]; swap(); break }
	:: atomic { from != DONE && HAS_TILES(from) && !HAS(swapInClaim); lo = first[from]; hi = past[from] }; atomic { swap(); break }
	:: atomic { from != DONE && (!HAS_TILES(from) || place != 0 && from != place); assert(places > 0); nextShare() }
	:: from == DONE -> break
	od
}

inline offer(share, begin, end) {
	plan[share] = (HAS(planBeforeOffer) -> places : 0);
	atomic { setWord(share, true); first[share] = begin; past[share] = end };
	if :: !HAS(planBeforeOffer) -> plan[share] = places :: else fi
}

inline offerAgain() {
	atomic { givenBack = false; other = 1 };
	do
	:: other < places && (!offered[other] || !HAS(endedOffersOnly)) -> offer(other, 0, 0); other++
	:: atomic { other < places && offered[other] && HAS(endedOffersOnly); other++ }
	:: atomic { other == places; other = 0; break }
	od
}

inline giveBack() {
	if
	:: hi > lo + 1 && (!HAS_TILES(place) || !HAS(emptyShareOnly)) -> /* refill */
		atomic { first[place] = lo + 1; past[place] = hi; hi = lo + 1; from = (HAS(backToOwnShare) -> place : from) }
	:: else
	fi;
	if :: HAS_TILES(place) -> givenBack = true :: else fi
}

inline answer() {
	if
	:: place == 0 -> offerAgain()
	:: place != 0 && HAS(wakeInAnswer) -> wake()
	:: else
	fi;
	if :: true :: place != 0 -> !GIVEN_BACK fi /* the next tile may last until the caller has responded */
}

inline work() {
	do
	:: lo < hi && !stopped ->
		if
		:: true
		:: hi > lo + 1 || HAS_TILES(place) -> giveBack(); answer()
		:: place == 0 && givenBack -> answer()
		fi;
		atomic { /* the kernel */
			assert(places > 0 && !ran[lo]); ran[lo] = true; lo++;
			if :: lo == hi -> lo = 0; hi = 0 :: else fi;
			if :: true :: !failed -> failed = true; stopped = true fi
		};
		if
		:: lo < hi
		:: lo == hi -> take()
		:: lo == hi && place != 0 -> break /* shouldLeave */
		fi;
		if :: place == 0 && GIVEN_BACK && lo < hi -> answer() :: else fi
	:: atomic { lo == hi || stopped; lo = 0; hi = 0; break }
	od
}

#define CAN_WITHDRAW (offered[other] && !working[other] && (!HAS_TILES(other) || yes || !HAS(tilesKeepOffer)))

inline withdraw() {
	yes = stopped;
	if
	:: atomic { CAN_WITHDRAW; yes = false; if :: HAS(swapInWithdraw) -> setWord(other, false) :: else fi };
		atomic {
			if :: !HAS(swapInWithdraw) -> setWord(other, false) :: else fi;
			plan[other] = (HAS(planGoesInWithdraw) -> 0 : plan[other])
		}
	:: atomic { !CAN_WITHDRAW; yes = false }
	fi
}

inline awaitHelper() {
	if
	:: !working[other] || GIVEN_BACK
	:: else ->
		awaited = other; /* sleepWhile */
		if
		:: HAS(secondLook) && (!working[other] || GIVEN_BACK) ->
			atomic { yes = awaited == 0 && HAS(takingTheWakeUp); awaited = 0 }
		:: else -> yes = true
		fi;
		atomic { wakeUp || !yes; wakeUp = wakeUp && !yes; yes = false }
	fi
}

inline runLoop(threads, end0, end1, tiles) {
	atomic { places = threads; lo = 0; hi = 1; first[0] = 1; past[0] = end0 }; /* deal */
	offer(1, end0, end1);
	if :: threads > 2 -> offer(2, end1, tiles) :: else fi;
	do /* workAsCaller */
	:: other = 0;
		work();
		atomic { from = 0; other = 1 };
		do :: other < places -> withdraw(); other++ :: else -> other = 1; break od; /* withdrawOffers */
		do /* awaitHelpers */
		:: other < places && offered[other] && HAS(waitForHelpers) ->
			if
			:: GIVEN_BACK || HAS_TILES(other) && !stopped -> break
			:: else -> awaitHelper(); withdraw()
			fi
		:: atomic { other < places && !(offered[other] && HAS(waitForHelpers)); other++ }
		:: other == places -> break
		od;
		if :: other == places -> break :: else -> offerAgain(); take() fi
	od;
	atomic { /* end */
		assert(plan[1] == 0 && plan[2] == 0);
		for (other : 0 .. tiles - 1) { assert(ran[other] || failed); ran[other] = false };
		stopped = stopped && !HAS(signalIsCleared); givenBack = false; failed = false;
		setWord(0, false); places = 0; other = 0
	}
}

active proctype caller() {
	byte place, from, lo, hi, other;
	bool yes;
	runLoop(3, SHARE0, SHARE0 + SHARE1, SHARE0 + SHARE1 + SHARE2);
	runLoop(2, 1, 2, 2)
}

active [2] proctype helper() {
	byte place = _pid, from, lo, hi, other;
	do
	:: if /* join */
		:: atomic { CAN_JOIN && HAS(swapInJoin); working[place] = true }
		:: CAN_JOIN && !HAS(swapInJoin) -> working[place] = true
		fi;
		atomic { assert(places > 0 && plan[place] == places); from = place }; /* help */
		take();
		work();
		if
		:: from == DONE || stopped || !HAS(abandoning) -> /* finish */
			atomic { from = 0; plan[place] = (HAS(planGoesInFinish) && HAS(planGoesFirst) -> 0 : plan[place]) };
			atomic { setWord(place, false) };
			if :: !HAS(planGoesFirst) -> plan[place] = 0 :: else fi
		:: else -> atomic { from = 0; working[place] = false } /* abandon */
		fi;
		if :: awaited == place && HAS(wakeInHelp) -> wake() :: else fi
	:: break
	od
}
