// Package sharing lets Go loops and the C library's loops run on the same threads. A Driver
// brings the threads of a C pool into Go. No pool may be made until loader.Load has succeeded.
package sharing

import (
	"sync"
	"unsafe" // a pthreadpool_t is an opaque C pointer

	"github.com/pthreadpool/pthreadpool/internal/clib/binding"
	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// Pool is one Go pool's use of a C pool. A C pool has several uses if Wrap is given
// a handle that another Go pool has.
type Pool struct {
	*sharedPool
	owned                   bool
	releasingSoon, released bool
}

// sharedPool is what all uses of one C pool have in common.
type sharedPool struct {
	handle    unsafe.Pointer
	threads   int
	owner     *marks.Owner
	loanSlots *LoanSlots
	uses      int
	releasing int // the uses that have called ReleaseSoon, but not yet Release
}

// pools has the C pools that are in use. Its mutex also guards the fields above that change.
var pools = struct {
	sync.Mutex
	byHandle map[unsafe.Pointer]*sharedPool
}{byHandle: map[unsafe.Pointer]*sharedPool{}}

// poolReleased is signalled whenever some pool's releasing falls.
var poolReleased = sync.NewCond(&pools)

func lookUpPool(handle unsafe.Pointer) *sharedPool {
	pools.Lock()
	defer pools.Unlock()
	return pools.byHandle[handle]
}

// OwnerOf returns the Owner of the Go pools that use handle, or nil if none does.
func OwnerOf(handle unsafe.Pointer) *marks.Owner {
	known := lookUpPool(handle)
	if known == nil {
		return nil
	}
	return known.owner
}

// Handle returns the pthreadpool_t.
func (p *Pool) Handle() unsafe.Pointer { return p.handle }

// Threads counts the pool's threads and one caller.
func (p *Pool) Threads() int { return p.threads }

// Owner identifies the pool in marks. All uses of one C pool have the same, since they
// wait for the same threads.
func (p *Pool) Owner() *marks.Owner { return p.owner }

// LoanSlots returns the limit on loans, which all uses of one C pool share.
func (p *Pool) LoanSlots() *LoanSlots { return p.loanSlots }

// Owned reports whether this use made the C pool, and did not adopt it.
func (p *Pool) Owned() bool { return p.owned }

// HasOtherUses reports whether another Go pool uses the C pool too.
func (p *Pool) HasOtherUses() bool {
	pools.Lock()
	defer pools.Unlock()
	return p.uses > 1
}

// ReleaseSoon announces that this use's Close will finish in the background. The Close of any other use
// then waits for it, so that nobody destroys the C pool while this use still has its threads.
func (p *Pool) ReleaseSoon() {
	pools.Lock()
	defer pools.Unlock()
	if !p.released && !p.releasingSoon {
		p.releasingSoon = true
		p.releasing++
	}
}

// Release ends this use, and destroys the C pool unless it was adopted. It first waits for
// the uses that have called ReleaseSoon.
func (p *Pool) Release() {
	pools.Lock()
	p.released = true
	if p.releasingSoon {
		p.releasing--
		poolReleased.Broadcast()
	}
	for p.releasing > 0 {
		poolReleased.Wait()
	}
	p.uses--
	if (p.uses == 0 || p.owned) && pools.byHandle[p.handle] == p.sharedPool {
		delete(pools.byHandle, p.handle)
	}
	pools.Unlock()
	if p.owned {
		binding.Destroy(p.handle)
	}
}
