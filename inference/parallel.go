package inference

import (
	"context"
	"runtime/debug"
	"sync"

	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// parallelRun is one Run in Parallel mode. Its caller and any inter-op workers
// take operators from ready.
type parallelRun struct {
	graph   graph
	env     *Environment
	ctx     context.Context
	cancel  context.CancelFunc
	request request
	caller  *marks.Mark // on any thread, an operator counts as inside everything that Run's caller is inside

	panicOnFault bool // the caller's debug.SetPanicOnFault, which applies to operators on any thread

	mu       sync.Mutex
	changed  sync.Cond         // signalled when an operator finishes, which changes ready and running
	missing  []int             // for each node, how many of its inputs have not ended
	ready    []int             // the nodes whose inputs have all ended, and that no thread has taken
	running  int               // how many operators are running
	err      error             // the first error
	panicked *fault.PanicError // the first panic
}

func runParallel(ctx context.Context, graph graph, env *Environment) error {
	r := &parallelRun{graph: graph, env: env, missing: make([]int, len(graph)), panicOnFault: fault.PanicsOnFault()}
	r.changed.L, r.request.run = &r.mu, r
	r.caller = marks.EnterBlank()
	defer r.caller.Leave()
	r.ctx, r.cancel = context.WithCancel(ctx)
	defer r.cancel()
	for n, node := range graph {
		r.missing[n] = node.inputs
		if node.inputs == 0 {
			r.ready = append(r.ready, n)
		}
	}
	env.interOp.ask(&r.request, len(r.ready)-1) // the caller takes one operator itself
	defer env.interOp.withdraw(&r.request)
	defer r.awaitReady() // if an operator calls Goexit on the caller, the running operators still finish first

	for r.awaitReady() {
		r.runReady()
	}
	if r.panicked != nil {
		panic(r.panicked)
	}
	return r.err
}

// awaitReady waits until an operator is ready. It reports false if the run is over instead.
func (r *parallelRun) awaitReady() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(r.ready) == 0 && r.running > 0 {
		r.changed.Wait()
	}
	return len(r.ready) > 0
}

// runReady runs operators until none is ready.
func (r *parallelRun) runReady() {
	for n, ok := r.take(); ok; n, ok = r.take() {
		r.runOne(n)
	}
}

func (r *parallelRun) take() (n int, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.ready) == 0 {
		return 0, false
	}
	n, r.ready = r.ready[0], r.ready[1:]
	r.running++
	return n, true
}

func (r *parallelRun) runOne(n int) {
	var err error
	returned := false
	defer func() {
		var panicked *fault.PanicError
		if !returned {
			panicked = r.graph[n].blame(fault.Capture(recover()))
		}
		r.finish(n, err, panicked)
	}()
	defer marks.EnterFor(r.caller).Leave()
	ownSetting := debug.SetPanicOnFault(r.panicOnFault)
	defer debug.SetPanicOnFault(ownSetting)
	err = r.graph[n].call(r.ctx, r.env)
	returned = true
}

// finish records how operator n ended. After a failure it stops the run. Otherwise it makes ready the
// operators that were waiting only for n.
func (r *parallelRun) finish(n int, err error, panicked *fault.PanicError) {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.changed.Signal()
	r.running--
	if r.err == nil {
		r.err = err
	}
	if r.panicked == nil {
		r.panicked = panicked
	}
	if r.err != nil || r.panicked != nil {
		r.ready = nil
		r.cancel()
		return
	}
	before := len(r.ready)
	for _, dependent := range r.graph[n].dependents {
		r.missing[dependent]--
		if r.missing[dependent] == 0 {
			r.ready = append(r.ready, dependent)
		}
	}
	r.env.interOp.ask(&r.request, len(r.ready)-before-1) // this thread takes one of the new operators itself
}
