package marks

import (
	"slices"
	"sync"
)

// Slots is a set of the places that a pool has for loans.
type Slots uint8

// The number of slots, and the set of them all.
const (
	SlotCount       = 8
	AllSlots  Slots = 1<<SlotCount - 1
)

// resource stands for all marks of one owner that have any of some kinds.
type resource struct {
	kinds Kind
	owner *Owner
	// A resource that is held has its loan's slots here. One that is wanted has none, unless
	// the wait is for any one of these slots.
	slots Slots
}

// blockedBy reports whether a wait for r cannot end while the given resources are held.
func (r resource) blockedBy(held []resource) bool {
	var overlaps bool
	var taken Slots
	for _, other := range held {
		if r.owner == other.owner && r.kinds&other.kinds != 0 {
			overlaps = true
			taken |= other.slots
		}
	}
	return overlaps && r.slots&^taken == 0
}

// edge says that a goroutine that is inside held waits until wanted is left.
type edge struct{ held, wanted resource }

var waits = struct {
	sync.Mutex
	edges map[edge]int // how many goroutines each is true of
	loans []*Mark
}{edges: map[edge]int{}}

// Wait calls block, which waits for goroutines to leave owner's marks of the given
// kinds. If one of those cannot be left before the caller goes on, directly or
// through other calls of Wait, it reports false instead. Of the waits that would
// form a cycle, the last to begin is thus refused.
//
// It takes a global lock, so call it only once a wait is certain.
func Wait(kinds Kind, owner *Owner, block func()) (waited bool) {
	return wait(resource{kinds: kinds, owner: owner}, block)
}

// WaitForSlot is Wait for the end of any one loan that has a slot.
func WaitForSlot(owner *Owner, block func()) (waited bool) {
	return wait(resource{kinds: Loan, owner: owner, slots: AllSlots}, block)
}

func wait(wanted resource, block func()) (waited bool) {
	var heldBuffer, stuckBuffer [8]resource
	waits.Lock()
	held := appendHeld(heldBuffer[:0])
	if wanted.blockedBy(addWaiting(append(stuckBuffer[:0], held...))) {
		waits.Unlock()
		return false
	}
	countEdges(held, wanted, 1)
	waits.Unlock()
	defer func() {
		waits.Lock()
		defer waits.Unlock()
		countEdges(held, wanted, -1)
	}()
	block()
	return true
}

// appendHeld lists what the calling goroutine is inside. C code can call Go from a
// tile of any loop that runs in a Lend, and does not say which. So a call on a
// thread of C's counts as inside them all.
func appendHeld(held []resource) []resource {
	held = appendChain(held, innermost())
	isCTask := func(r resource) bool { return r.kinds&CTask != 0 }
	if len(waits.loans) > 0 && (slices.ContainsFunc(held, isCTask) || OnCThread()) {
		for _, loan := range waits.loans {
			held = appendChain(held, loan)
		}
	}
	return held
}

func appendChain(held []resource, m *Mark) []resource {
	for ; m != nil; m = m.Outer {
		r := resource{m.kind, m.owner, m.slots}
		if !slices.Contains(held, r) {
			held = append(held, r)
		}
	}
	return held
}

// addWaiting adds to stuck what is held by the goroutines that wait for it, directly or not.
func addWaiting(stuck []resource) []resource {
	for before := 0; before < len(stuck); {
		before = len(stuck)
		for e := range waits.edges {
			if e.wanted.blockedBy(stuck) && !slices.Contains(stuck, e.held) {
				stuck = append(stuck, e.held)
			}
		}
	}
	return stuck
}

func countEdges(held []resource, wanted resource, change int) {
	for _, r := range held {
		e := edge{r, wanted}
		if waits.edges[e] += change; waits.edges[e] == 0 {
			delete(waits.edges, e)
		}
	}
}

// EnterLoan is Enter for a Loan, which it also lists for Wait.
func EnterLoan(owner *Owner, slots Slots) *Mark {
	m := Enter(Loan, owner)
	m.slots = slots
	waits.Lock()
	defer waits.Unlock()
	waits.loans = append(waits.loans, m)
	return m
}

// LeaveLoan undoes EnterLoan.
func (m *Mark) LeaveLoan() {
	waits.Lock()
	defer waits.Unlock()
	n := slices.Index(waits.loans, m)
	waits.loans = slices.Delete(waits.loans, n, n+1)
	m.slots = 0
	m.Leave()
}
