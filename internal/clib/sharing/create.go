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

// ThreadsOf counts the threads of a C pool that belongs to someone else, and one caller.
func ThreadsOf(handle unsafe.Pointer) int {
	known := lookUpPool(handle)
	switch {
	case known != nil:
		return known.threads
	case loader.IsFork() && !marks.InsideCallFromC():
		// The Google fork reports too few threads during a loop of few items. So this waits for any such
		// loop, by reading the count inside a loop of many. It must not wait inside a call from C, which
		// may be a tile of that very loop.
		return int(C.threads_count_in_loop(library(), handle, shape.MaxThreads+1))
	}
	return binding.ThreadsCount(handle)
}

// Adopt begins a use of such a pool.
func Adopt(handle unsafe.Pointer, threads int) *Pool {
	return &Pool{sharedPool: addUse(handle, threads, new(marks.Owner), false)}
}

// addUse counts one more use of a C pool. A pool that was just created replaces any entry for its
// address: that entry is of a pool that C code destroyed without closing the Go pool that wrapped it.
func addUse(handle unsafe.Pointer, threads int, owner *marks.Owner, justCreated bool) *sharedPool {
	pools.Lock()
	defer pools.Unlock()
	if justCreated || pools.byHandle[handle] == nil {
		pools.byHandle[handle] = &sharedPool{handle: handle, threads: threads, owner: owner, loanSlots: newLoanSlots()}
	}
	pools.byHandle[handle].uses++
	return pools.byHandle[handle]
}

func newLoanSlots() *LoanSlots {
	const slotsOfOlderLibraries = 8
	if loader.IsFork() {
		return &LoanSlots{Taken: make(chan struct{}, 1)}
	}
	return &LoanSlots{Taken: make(chan struct{}, slotsOfOlderLibraries)}
}
