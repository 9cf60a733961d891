package marks

import (
	"slices"
	"sync"
)

// This file tells whether a wait would deadlock. It keeps a graph of which marks are held by goroutines that
// wait for other marks to be left, and refuses the wait that would close a cycle.

// resource stands for all the marks that have one owner and any of some kinds. A goroutine holds a
// resource while it is inside such a mark, and wants one while it waits for such marks to be left.
type resource struct {
	kinds Kind
	owner *Owner
}

// blockedBy reports whether a wait for r cannot end while the given resources are held.
func (r resource) blockedBy(held []resource) bool {
	return slices.ContainsFunc(held, func(other resource) bool { return r.owner == other.owner && r.kinds&other.kinds != 0 })
}

// edge is an edge of the wait-for graph: some goroutine holds one resource while it waits for another.
type edge struct{ held, wanted resource }

var waits = struct {
	sync.Mutex
	edges map[edge]int // counts the waiting goroutines that have each edge
	loans []*Mark      // the loans in progress, of all pools
}{edges: map[edge]int{}}

// Wait calls block, unless that would deadlock, and reports whether it did. Block must wait for other
// goroutines to leave the marks that have the given owner and kinds.
//
// The wait would deadlock if the caller is itself inside such a mark, or if a goroutine inside one is
// waiting for the caller, directly or through a chain of calls of Wait. So of the waits that would form
// a cycle, the last to begin is refused.
//
// Wait takes a global lock, so call it only once it is certain that the goroutine must wait.
func Wait(kinds Kind, owner *Owner, block func()) (waited bool) {
	wanted := resource{kinds, owner}
	var heldBuffer, stuckBuffer [8]resource
	waits.Lock()
	held := appendHeld(heldBuffer[:0])
	// While the caller waits, what it holds stays held, and so does whatever its waiters hold.
	stuck := append(stuckBuffer[:0], held...)
	stuck = appendHeldByWaiters(stuck)
	if wanted.blockedBy(stuck) {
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

// appendHeld appends the resources that the calling goroutine holds.
//
// C code can call Go from a tile of any C loop that runs in a Lend, and nothing tells which loop that
// is. So a goroutine on a thread that C created counts as inside every loan.
func appendHeld(held []resource) []resource {
	held = appendChain(held, innermost())
	if len(waits.loans) > 0 && OnCThread() {
		for _, loan := range waits.loans {
			held = appendChain(held, loan)
		}
	}
	return held
}

func appendChain(held []resource, m *Mark) []resource {
	for ; m != nil; m = m.Outer {
		r := resource{m.kind, m.owner}
		if !slices.Contains(held, r) {
			held = append(held, r)
		}
	}
	return held
}

// appendHeldByWaiters appends to stuck the resources of every goroutine that waits for something in
// stuck, directly or through other waiting goroutines.
func appendHeldByWaiters(stuck []resource) []resource {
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
		waits.edges[e] += change
		if waits.edges[e] == 0 {
			delete(waits.edges, e)
		}
	}
}

// EnterLoan enters a Loan mark, and adds it to the list of loans in progress that Wait consults.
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
