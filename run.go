package pthreadpool

import (
	"errors"
	"runtime"

	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/pool"
	"github.com/pthreadpool/pthreadpool/internal/sched"
	"github.com/pthreadpool/pthreadpool/internal/shape"
)

// Flags change how one loop runs. Their values are the C library's, and as
// there, other bits are ignored.
type Flags uint32

const (
	// DisableDenormals flushes denormal inputs and results to zero in the loop's
	// kernels, which many CPUs compute far faster. Each thread's mode is restored
	// afterwards, even after a panic. A loop inside such a kernel inherits
	// the mode, on any pool. It works on amd64, arm64, 386 and arm.
	//
	// The mode belongs to a thread, so a kernel keeps its thread even while it blocks. To keep the
	// program's threads few, only some dozens of callers run such loops at once, and the others
	// wait. If none of those loops ends, a few more callers start every 10 ms.
	DisableDenormals Flags = 1
	// YieldWorkers puts the workers to sleep right after the loop, with no spin. The next
	// loop pays for their wake-up.
	YieldWorkers Flags = 2
)

// PanicError is what a loop panics with after one of its kernels has panicked,
// on whichever thread. It has two fields:
//
//	Value any    // what the kernel passed to panic
//	Stack []byte // the kernel's stack at that moment
//
// Its Error method gives both, and Unwrap returns Value if that is an error.
// It passes unchanged through the kernels of outer loops.
type PanicError = fault.PanicError

var (
	errNilKernel   = errors.New("pthreadpool: kernel is nil")
	errNilFunction = errors.New("pthreadpool: function, the kernel, is nil")
)

// mustCount checks a loop's arguments and returns the number of its tiles.
func mustCount(hasKernel bool, axes ...*shape.Axis) int {
	if !hasKernel {
		panic(errNilKernel)
	}
	tiles, err := shape.Tiles(shape.Lettered, axes...)
	if err != nil {
		panic(err)
	}
	return tiles
}

func combineFlags(flags []Flags) (all sched.Flags) {
	for _, flag := range flags {
		all |= sched.Flags(flag)
	}
	return all
}

// run runs a body that returns no errors.
func run[B sched.Body, P sched.BodyPointer[B]](p *Pool, body *B, tiles int, flags []Flags) {
	runJob[B, P](p, body, &sched.Job{Tiles: tiles, Flags: combineFlags(flags)})
}

func runJob[B sched.Body, P sched.BodyPointer[B]](p *Pool, body *B, job *sched.Job) {
	p.inner().FillJob(job, nil)
	panicked, _ := pool.Run[B, P](p.inner(), body, job)
	p.endLoop(panicked)
}

// runFunc is run for a body of a function type.
func (p *Pool) runFunc(body sched.Body, tiles int, kind sched.Kind, flags []Flags) {
	job := sched.Job{Tiles: tiles, Flags: combineFlags(flags), Kind: kind}
	p.inner().FillJob(&job, nil)
	panicked, _ := p.inner().RunFunc(body, &job)
	p.endLoop(panicked)
}

func (p *Pool) endLoop(panicked *PanicError) {
	runtime.KeepAlive(p) // a pool that is collected is closed, and would lose its workers in mid-loop
	if panicked != nil {
		panic(panicked)
	}
}

// noArgument is the type of a body's argument when it serves a method. Only the Legacy
// functions pass an argument to their kernels.
type noArgument struct{}
