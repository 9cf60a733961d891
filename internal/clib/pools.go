package clib

import (
	"errors"
	"fmt"
	"sync"
	"unsafe" // a pthreadpool_t is an opaque C pointer

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/shape"
)

var errNoMemory = errors.New("pthreadpool: the C library could not allocate a pool")

// TryThreads fails if the system refuses count more threads at once. A build without
// cgo cannot tell.
func TryThreads(count int) error {
	if errUnsupportedBuild != nil {
		return nil
	}
	if err := cTryThreads(count); err != nil {
		return refused(count, err)
	}
	return nil
}

func refused(threads int, err error) error {
	return fmt.Errorf("pthreadpool: the system refused %d more threads: %w; "+
		"ask for fewer, or raise the limits on processes and memory", threads, err)
}

// CheckHandle refuses an odd address. No pthreadpool_t has one, and legacyabi's handles do.
func CheckHandle(handle unsafe.Pointer) error {
	if uintptr(handle)&1 != 0 {
		return errors.New("pthreadpool: the handle is from legacyabi.Handle, and is not a pthreadpool_t; use one from Lend")
	}
	return nil
}

// CreateHandle calls pthreadpool_create.
func CreateHandle(threads int) (handle unsafe.Pointer, err error) {
	onPlainThread(func() {
		// The library ignores a failed pthread_create, and may then wait forever.
		if err = TryThreads(threads - 1); err == nil {
			if handle = cCreate(threads); handle == nil {
				err = whyNoPool()
			}
		}
	})
	return handle, err
}

// whyNoPool recognises the library's serial shim, which makes only pools of one thread.
func whyNoPool() error {
	single := cCreate(1)
	if single == nil {
		return errNoMemory
	}
	DestroyHandle(single)
	return errSerial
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
	executor                *Executor // nil for none
	releasingSoon, released bool
}

// sharedPool is what all uses of one pthreadpool_t have in common.
type sharedPool struct {
	handle    unsafe.Pointer
	threads   int
	owner     *marks.Owner
	tickets   *Tickets
	uses      int
	releasing int // the uses that have called ReleaseSoon, but not Release
}

// poolReleased wakes those that wait for releasing to fall.
var poolReleased = sync.NewCond(&pools)

var pools = struct {
	sync.Mutex
	byHandle map[unsafe.Pointer]*sharedPool
}{byHandle: map[unsafe.Pointer]*sharedPool{}}

// Create makes a pool whose threads the library creates, or fails with ErrNoThreads.
func Create(threads int, owner *marks.Owner) (*Pool, error) {
	if threads > 1 {
		if err := checkOwnThreads(); err != nil {
			return nil, err
		}
	}
	handle, err := CreateHandle(threads)
	if err != nil {
		return nil, err
	}
	if threads > 1 && ThreadsCount(handle) == 1 {
		DestroyHandle(handle)
		return nil, errSerial
	}
	return &Pool{sharedPool: use(handle, ThreadsCount(handle), owner, true), owned: true}, nil
}

// CreateOnExecutor makes a pool that hands its work to executor, and closes that at its release.
func CreateOnExecutor(threads int, owner *marks.Owner, executor *Executor) (*Pool, error) {
	executor.pinner.Pin(executor.inbox)
	handle := cCreateV2(executor.inbox, threads)
	if handle == nil {
		executor.close()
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
	tickets := newTickets()
	pools.Lock()
	defer pools.Unlock()
	if isNew || pools.byHandle[handle] == nil {
		pools.byHandle[handle] = &sharedPool{handle: handle, threads: threads, owner: owner, tickets: tickets}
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

// Tickets are the same for all uses of one handle too.
func (p *Pool) Tickets() *Tickets { return p.tickets }

// Owned reports whether this use made the pool, and did not adopt it.
func (p *Pool) Owned() bool { return p.owned }

// HasOtherUses reports whether another Go pool uses the handle too.
func (p *Pool) HasOtherUses() bool {
	pools.Lock()
	defer pools.Unlock()
	return p.uses > 1
}

// EndSpinning makes the threads stop waiting for a next C loop, so that an executor's tasks
// return. It is a C loop itself, and waits for one that is running. The library's
// pthreadpool_release_executor_threads would corrupt such a loop.
func (p *Pool) EndSpinning() { cEndSpinning(p.handle) }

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
func (p *Pool) Release() { bubble.Outside(p.release) }

func (p *Pool) release() {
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
	}
	if p.executor != nil {
		p.executor.close()
	}
}
