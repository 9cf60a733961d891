package marks

import (
	"slices"
	"sync"
)

// resource stands for all marks of one owner that have any of some kinds.
type resource struct {
	kinds Kind
	owner *Owner
}

func (r resource) overlaps(other resource) bool {
	return r.owner == other.owner && r.kinds&other.kinds != 0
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
	wanted := resource{kinds, owner}
	var heldBuffer, seenBuffer [8]resource
	waits.Lock()
	held := appendHeld(heldBuffer[:0])
	if leadsTo(append(seenBuffer[:0], wanted), held) {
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
	if len(waits.loans) > 0 && (slices.ContainsFunc(held, isCTask) || onCThread()) {
		for _, loan := range waits.loans {
			held = appendChain(held, loan)
		}
	}
	return held
}

func appendChain(held []resource, m *Mark) []resource {
	for ; m != nil; m = m.Outer {
		if r := (resource{m.kind, m.owner}); !slices.Contains(held, r) {
			held = append(held, r)
		}
	}
	return held
}

// leadsTo searches the edges, breadth first, from the resources in seen.
func leadsTo(seen, held []resource) bool {
	for n := 0; n < len(seen); n++ {
		if slices.ContainsFunc(held, seen[n].overlaps) {
			return true
		}
		for e := range waits.edges {
			if e.held.overlaps(seen[n]) && !slices.Contains(seen, e.wanted) {
				seen = append(seen, e.wanted)
			}
		}
	}
	return false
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
func EnterLoan(owner *Owner) *Mark {
	m := Enter(Loan, owner)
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
	m.Leave()
}
