package cpthreadpool

import (
	"unsafe" // a pthreadpool_t is an opaque C pointer

	"github.com/pthreadpool/pthreadpool/internal/bridge"
)

func init() { bridge.C = library{} }

// library implements bridge.Library, which documents it.
type library struct{}

func (library) Create(threads int) (bridge.Pool, error) {
	pool, err := Create(threads)
	if err != nil {
		return nil, err
	}
	return &bridgedPool{handle: pool.handle, threads: pool.ThreadsCount(), owned: true}, nil
}

func (library) CreateOnExecutor(threads int, post func(task func())) (bridge.Pool, error) {
	executor := executors.insert(post)
	pool := cCreateV2(executor, threads)
	if pool == nil {
		executors.remove(executor)
		return nil, errNoMemory
	}
	return &bridgedPool{handle: pool, threads: threads, owned: true, executor: executor}, nil
}

func (library) Adopt(handle unsafe.Pointer) bridge.Pool {
	return &bridgedPool{handle: handle, threads: cGetThreadsCount(handle)}
}

func (library) HasExecutor() bool             { return loaded[symCreateV2] != nil }
func (library) Parallelize1D() unsafe.Pointer { return loaded[symParallelize1D] }
func (library) Initializing() bool            { return initializing() }
func (library) OpenHandles() int              { return kernels.size() + entries.size() + executors.size() }

func (library) CallbacksReady() <-chan struct{} {
	if !probeCrossed() {
		// If the system has no thread to spare now, the next call tries again.
		_, _ = startProbe()
	}
	return probe.crossed
}

// A preemption signal that reaches a C thread outside Go is dropped, but the
// runtime still counts it as pending and never sends another. One that arrives
// in Go clears the count.
func (library) RestorePreemption() { cRaisePreemptionSignal() }

// bridgedPool implements bridge.Pool.
type bridgedPool struct {
	handle   unsafe.Pointer
	threads  int
	owned    bool
	executor handle // 0 for none
}

func (p *bridgedPool) Handle() unsafe.Pointer { return p.handle }
func (p *bridgedPool) Threads() int           { return p.threads }
func (p *bridgedPool) Quiet()                 { cQuiet(p.handle) }
func (p *bridgedPool) LetOthersIn()           { cSleep(100) }

func (p *bridgedPool) Enter(thenSleep bool, enter func(thread uintptr)) {
	entry := entries.insert(enter)
	defer entries.remove(entry)
	var flags Flags
	if thenSleep {
		flags = YieldWorkers
	}
	cEnter(p.handle, entry, p.threads, flags)
}

func (p *bridgedPool) UseAllThreads() {
	if loaded[symSetThreadsCount] != nil {
		cSetThreadsCount(p.handle, p.threads)
	}
}

func (p *bridgedPool) Destroy() {
	if p.owned {
		cDestroy(p.handle)
		executors.remove(p.executor)
	}
}
