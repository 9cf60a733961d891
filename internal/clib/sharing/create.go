//go:build cgo && unix

package sharing

/*
#cgo CFLAGS: -pthread
#cgo LDFLAGS: -pthread

#include "sharing.h"

struct count_request {
	struct gopool_library library;
	void *pool;
	size_t count;
};

static void read_count(void *argument, size_t item) {
	struct count_request *request = argument;
	if (item == 0) {
		request->count = request->library.get_threads_count(request->pool);
	}
}

static size_t threads_count_in_loop(struct gopool_library library, void *pool, size_t items) {
	struct count_request request = {library, pool, 1};
	library.parallelize_1d(pool, read_count, &request, items, 0);
	return request.count;
}
*/
import "C"

import (
	"unsafe" // a pthreadpool_t is an opaque C pointer

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/clib/binding"
	"github.com/pthreadpool/pthreadpool/internal/clib/loader"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/shape"
)

// function returns one of the library's functions, in cgo's type for a function pointer.
func function(s loader.Symbol) *[0]byte { return (*[0]byte)(loader.Address(s)) }

func library() C.struct_gopool_library {
	return C.struct_gopool_library{
		parallelize_1d:    function(loader.Parallelize1D),
		destroy:           function(loader.Destroy),
		get_threads_count: function(loader.GetThreadsCount),
		set_threads_count: function(loader.SetThreadsCount),
	}
}

// Create makes a C pool with threads of its own. If this build of the library cannot,
// the error wraps binding.ErrNoThreads.
func Create(threads int, owner *marks.Owner) (*Pool, error) {
	if threads > 1 {
		if err := checkOwnThreads(); err != nil {
			return nil, err
		}
	}
	handle, err := binding.Create(threads)
	if err != nil {
		return nil, err
	}
	created := binding.ThreadsCount(handle)
	if threads > 1 && created == 1 {
		binding.Destroy(handle)
		return nil, binding.ErrSerial
	}
	return &Pool{sharedPool: addUse(handle, created, owner, true), owned: true}, nil
}

// Adopt begins a use of a C pool that belongs to someone else.
func Adopt(handle unsafe.Pointer) *Pool {
	var threads int
	known := lookUpPool(handle)
	switch {
	case known != nil:
		threads = known.threads
	case loader.IsFork() && !marks.InsideCallFromC():
		// The Google fork reports fewer threads during a loop of few items, so this reads the
		// count inside a loop of many. A call from C must not, since it may be a tile of the
		// pool's present loop, for which the new loop would wait.
		threads = int(C.threads_count_in_loop(library(), handle, shape.MaxThreads+1))
	default:
		threads = binding.ThreadsCount(handle)
	}
	return &Pool{sharedPool: addUse(handle, threads, new(marks.Owner), false)}
}

// addUse counts one more use of a C pool. A pool that was just created replaces any entry for its
// address: that entry is of a pool that C code destroyed without closing the Go pool that wrapped it.
func addUse(handle unsafe.Pointer, threads int, owner *marks.Owner, justCreated bool) *sharedPool {
	loanSlots := bubble.Call(newLoanSlots) // a channel of a synctest bubble would be fatal outside it
	pools.Lock()
	defer pools.Unlock()
	if justCreated || pools.byHandle[handle] == nil {
		pools.byHandle[handle] = &sharedPool{handle: handle, threads: threads, owner: owner, loanSlots: loanSlots}
	}
	pools.byHandle[handle].uses++
	return pools.byHandle[handle]
}

func newLoanSlots() *LoanSlots {
	if loader.IsFork() {
		free := make(chan marks.Slots, 1)
		free <- marks.AllSlots
		return &LoanSlots{Free: free}
	}
	free := make(chan marks.Slots, marks.SlotCount)
	for slot := range marks.SlotCount {
		free <- 1 << slot
	}
	return &LoanSlots{Free: free}
}
