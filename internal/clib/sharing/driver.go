//go:build cgo && unix

package sharing

// #include "sharing.h"
//
// static inline void set_threads_count(struct gopool_library library, void *pool, size_t threads) {
// 	library.set_threads_count(pool, threads);
// }
import "C"

import (
	"fmt"
	"runtime"
	"syscall"

	"github.com/pthreadpool/pthreadpool/internal/clib/cthread"
	"github.com/pthreadpool/pthreadpool/internal/clib/keys"
	"github.com/pthreadpool/pthreadpool/internal/clib/loader"
)

// Driver brings the threads of a C pool into Go. For each term it runs one C loop, on a thread of
// its own, whose kernel calls Go. That loop holds the pool's mutex until the term ends.
// No method but Stop waits for the driver to act.
type Driver struct {
	c    *C.struct_gopool_driver
	pool *Pool
	key  keys.Key
}

// Term numbers one stay of the threads in Go. It is never 0.
type Term uintptr

var enterFunctions = keys.NewTable[func(term Term, thread uintptr)]()

// NewDriver starts a driver. In each term, the pool's threads call enter with the term and their
// pthread_t. The C loop has one item for each thread, but any thread may take any item. So a thread that
// returns from enter early may call it a second time, and another thread then never does. Enter must neither panic nor call runtime.Goexit.
func (p *Pool) NewDriver(enter func(term Term, thread uintptr)) (*Driver, error) {
	key := enterFunctions.Insert(enter)
	config := C.struct_gopool_driver_config{library: library(), pool: p.handle, threads: C.size_t(p.threads), key: C.uintptr_t(key)}
	if p.threads > runtime.NumCPU() {
		// Threads that spun in C after a term would keep the others from getting a CPU to leave on.
		config.flags = C.GOPOOL_YIELD_WORKERS
	}
	var started *C.struct_gopool_driver
	var errno C.int
	cthread.OnPlainThread(func() { errno = C.gopool_driver_start(&started, config) })
	if errno != 0 {
		enterFunctions.Remove(key)
		return nil, fmt.Errorf("pthreadpool: the system refused one more thread: %w", syscall.Errno(errno))
	}
	return &Driver{c: started, pool: p, key: key}, nil
}

//export gopoolEnter
func gopoolEnter(key, term, thread C.uintptr_t) {
	enter, ok := enterFunctions.Lookup(keys.Key(key))
	if ok {
		enter(Term(term), uintptr(thread))
		cthread.BoundStall()
	}
}

// gopoolGetRecord only makes the runtime give the calling thread a record; see ENTRY_LOCKS in driver.c.
//
//export gopoolGetRecord
func gopoolGetRecord() {}

// Begin asks for a term. It starts once the C loop of the previous term has ended.
func (d *Driver) Begin(term Term) { C.gopool_driver_begin(d.c, C.uintptr_t(term)) }

// End lets the term's C loop end, once the threads have returned from Go. With letOthersIn,
// the driver then pauses, so that a C loop that was waiting for the pool comes before the next term.
func (d *Driver) End(letOthersIn bool) { C.gopool_driver_end(d.c, C.bool(letOthersIn)) }

// EndSpinning puts the pool's threads to sleep, unless a term begins first or KeepSpinning is called. In
// libraries before the Google fork they would otherwise spin in C for tens of milliseconds. The fork spins
// only briefly, and is left alone.
func (d *Driver) EndSpinning() { C.gopool_driver_end_spinning(d.c, C.bool(!loader.IsFork())) }

// KeepSpinning cancels EndSpinning.
func (d *Driver) KeepSpinning() { C.gopool_driver_end_spinning(d.c, false) }

// Stop ends the term and joins the driver's thread. Once it returns, the driver no longer uses the pool.
func (d *Driver) Stop() {
	C.gopool_driver_stop(d.c)
	enterFunctions.Remove(d.key)
	if d.pool.owned && loader.IsFork() {
		d.pool.clearFlags()
	}
}

// clearFlags prepares a pool of the Google fork for pthreadpool_destroy. In a build on condition variables,
// that can hang if a borrower's last loop had PTHREADPOOL_FLAG_DONT_SPIN_WORKERS.
func (p *Pool) clearFlags() {
	// A borrower may have lowered the count to 1, and such a pool ignores a loop's flags.
	C.set_threads_count(library(), p.handle, C.size_t(p.threads))
	C.gopool_empty_loop(function(loader.Parallelize1D), p.handle, 0)
}
