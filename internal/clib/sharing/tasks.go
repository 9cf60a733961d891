//go:build cgo && unix

package sharing

/*
#include "sharing.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

struct inbox { // the same as inbox in executor.go
	int32_t pending, writer;
};

struct task {
	uintptr_t run, context;
};

// A pool gets the lesser of this plus one and the count that it was created with.
static int unlimited_threads(void *inbox) {
	(void)inbox;
	return INT_MAX - 1;
}

// The system never splits a write this short, so the pipe holds only whole tasks.
static void write_task(void *argument, void *context, void (*run)(void *)) {
	struct inbox *inbox = argument;
	struct task task = {(uintptr_t)run, (uintptr_t)context};
	__atomic_add_fetch(&inbox->pending, 1, __ATOMIC_SEQ_CST);
	while (write(inbox->writer, &task, sizeof task) < 0 && errno == EINTR) {
	}
}

static void *create_on_executor(struct gopool_library library, struct inbox *inbox, size_t threads) {
	static struct gopool_executor methods = {unlimited_threads, write_task};
	return library.create_v2(&methods, inbox, threads);
}

// Returns zeros if the pipe is empty.
static struct task read_task(int reader) {
	struct task task;
	ssize_t size = read(reader, &task, sizeof task);
	return size == sizeof task ? task : (struct task){0, 0};
}

static void run_task(struct task task) { ((void (*)(void *))task.run)((void *)task.context); }
*/
import "C"

import (
	"unsafe" // a pthreadpool_t is an opaque C pointer, and C keeps the address of the inbox

	"github.com/pthreadpool/pthreadpool/internal/clib/loader"
)

// createPool calls pthreadpool_create_v2, for a pool that writes its tasks to e's pipe.
func (e *Executor) createPool(threads int) (handle unsafe.Pointer) {
	e.pinner.Pin(e.inbox)
	return C.create_on_executor(library(), (*C.struct_inbox)(unsafe.Pointer(e.inbox)), C.size_t(threads))
}

// collect posts the tasks that are in the pipe. The caller holds e.mu.
func (e *Executor) collect() {
	for e.Pending() {
		task := C.read_task(C.int(e.readerFD))
		if task.run == 0 {
			return // the task is counted but not yet written, and the write will wake the watcher
		}
		e.post(func() { C.run_task(task) })
		e.inbox.pending.Add(-1)
	}
}

// EndSpinning is for a pool on an executor. It makes the tasks return, which otherwise spin
// as they wait for the next C loop. It is a C loop itself, and so waits for one that is
// running. The library's pthreadpool_release_executor_threads would corrupt such a loop.
func (p *Pool) EndSpinning() {
	C.gopool_empty_loop(function(loader.Parallelize1D), p.handle, C.GOPOOL_DONT_SPIN_WORKERS)
}
