package clib

import (
	"errors"
	"fmt"
	"sync"
	"unsafe" // a pthreadpool_t is an opaque C pointer

	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/shape"
)

// ErrNoExecutor reports a C library that makes all of its threads itself.
var ErrNoExecutor = errors.New("pthreadpool: this C library cannot run on threads from hooks: " +
	"that needs pthreadpool_create_v2, from the Google fork of 2025 or later (libpthreadpool0 in Debian forky)")

var errNoMemory = errors.New("pthreadpool: the C library could not allocate a pool")

// HasExecutor reports whether CreateOnExecutor works.
func HasExecutor() bool { return Has(symCreateV2) }

// CreateHandle calls pthreadpool_create.
func CreateHandle(threads int) (handle unsafe.Pointer, err error) {
	onPlainThread(func() {
		// The library ignores a failed pthread_create, and may then wait forever.
		if err = cTryThreads(threads - 1); err != nil {
			err = fmt.Errorf("pthreadpool: the system refused %d more threads: %w; "+
				"ask for fewer, or raise the limits on processes and memory", threads-1, err)
		} else if handle = cCreate(threads); handle == nil {
			err = errNoMemory
		}
	})
	return handle, err
}

// onPlainThread is for work that starts threads. They inherit the floating-point mode
// and the affinity of their creator, and the calling thread may be running a kernel.
func onPlainThread(work func()) {
	var fresh sync.WaitGroup
	fresh.Go(work)
	fresh.Wait()
}

// Pool is one use of a pthreadpool_t by a Go pool.
type Pool struct {
	*sharedPool
	owned                   bool
	executor                handle // 0 for none
	releasingSoon, released bool
}

// sharedPool is what all uses of one pthreadpool_t have in common.
type sharedPool struct {
	handle    unsafe.Pointer
	threads   int
	owner     *marks.Owner
	uses      int
	releasing int // the uses that have called ReleaseSoon, but not Release
}

// poolReleased wakes those that wait for releasing to fall.
var poolReleased = sync.NewCond(&pools)

var pools = struct {
	sync.Mutex
	byHandle map[unsafe.Pointer]*sharedPool
}{byHandle: map[unsafe.Pointer]*sharedPool{}}

// Create makes a pool whose threads the library creates. A serial build of the
// library has one thread, whatever it was asked for.
func Create(threads int, owner *marks.Owner) (*Pool, error) {
	handle, err := CreateHandle(threads)
	if err != nil {
		return nil, err
	}
	return &Pool{sharedPool: use(handle, ThreadsCount(handle), owner, true), owned: true}, nil
}

// CreateOnExecutor makes a pool that hands its work to post, which must not block.
func CreateOnExecutor(threads int, owner *marks.Owner, post func(task func())) (*Pool, error) {
	executor := executors.insert(post)
	handle := cCreateV2(executor, threads)
	if handle == nil {
		executors.remove(executor)
		return nil, errNoMemory
	}
	return &Pool{sharedPool: use(handle, threads, owner, true), owned: true, executor: executor}, nil
}

// Adopt stands for a pool that belongs to someone else.
func Adopt(handle unsafe.Pointer) *Pool {
	var threads int
	if known := lookUpPool(handle); known != nil {
		threads = known.threads
	} else if Has(SetThreadsCount) && !marks.InsideCallFromC() {
		// The Google fork lowers its count during a loop of few items, so this reads
		// it inside a loop of many. A tile of the pool could not wait for that.
		threads = cThreadsCountInLoop(handle, shape.MaxThreads+1)
	} else {
		threads = ThreadsCount(handle)
	}
	return &Pool{sharedPool: use(handle, threads, new(marks.Owner), false)}
}

// use registers a handle. One that is new may have the address of a destroyed pool,
// whose wrapper was never closed.
func use(handle unsafe.Pointer, threads int, owner *marks.Owner, isNew bool) *sharedPool {
	pools.Lock()
	defer pools.Unlock()
	if isNew || pools.byHandle[handle] == nil {
		pools.byHandle[handle] = &sharedPool{handle: handle, threads: threads, owner: owner}
	}
	pools.byHandle[handle].uses++
	return pools.byHandle[handle]
}

func lookUpPool(handle unsafe.Pointer) *sharedPool {
	pools.Lock()
	defer pools.Unlock()
	return pools.byHandle[handle]
}

// OwnerOf is the owner of the marks of the Go pools that use handle, if any do.
func OwnerOf(handle unsafe.Pointer) *marks.Owner {
	if known := lookUpPool(handle); known != nil {
		return known.owner
	}
	return nil
}

// Handle is the pthreadpool_t.
func (p *Pool) Handle() unsafe.Pointer { return p.handle }

// Threads counts the pool's threads and one caller.
func (p *Pool) Threads() int { return p.threads }

// Owner is the same for all uses of one handle, since they wait for the same threads.
func (p *Pool) Owner() *marks.Owner { return p.owner }

// HasOtherUses reports whether another Go pool uses the handle too.
func (p *Pool) HasOtherUses() bool {
	pools.Lock()
	defer pools.Unlock()
	return p.uses > 1
}

// ReleaseSoon says that Release is to follow in the background.
func (p *Pool) ReleaseSoon() {
	pools.Lock()
	defer pools.Unlock()
	if !p.released && !p.releasingSoon {
		p.releasingSoon = true
		p.releasing++
	}
}

// Release ends this use, and destroys the pool unless it was adopted. It first waits for
// the uses that are ending in the background, since the pool may be destroyed next.
func (p *Pool) Release() {
	pools.Lock()
	if p.released = true; p.releasingSoon {
		p.releasing--
		poolReleased.Broadcast()
	}
	for p.releasing > 0 {
		poolReleased.Wait()
	}
	if p.uses--; (p.uses == 0 || p.owned) && pools.byHandle[p.handle] == p.sharedPool {
		delete(pools.byHandle, p.handle)
	}
	pools.Unlock()
	if p.owned {
		DestroyHandle(p.handle)
		executors.remove(p.executor)
	}
}
