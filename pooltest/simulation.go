package pooltest

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/pool"
	"github.com/pthreadpool/pthreadpool/internal/sched"
)

// simulation is a pool without workers, whose loops run in the way that one variation describes.
type simulation struct {
	variation
	seed uint64
	pool *pool.Pool

	// These are set only to locate a mistake.
	tracer *tracer
	only   *sched.Description // all other loops run serially

	hadSeveralTiles atomic.Bool  // some loop had more than one tile
	cutRanges       atomic.Bool  // some loop was a Range or had a Dynamic dimension
	depths          atomic.Int64 // how many depths of nesting its loops have reached; 0 before the first loop
	needsNextDigit  atomic.Bool  // some loop's tile numbers have a higher digit than variation.digit
	overlapAttempt  overlapAttempt
}

func newSimulation(v variation, seed uint64) *simulation {
	s := &simulation{variation: v, seed: seed}
	bubble.Outside(func() { s.pool = pool.Simulated(v.threads, s) })
	return s
}

// run makes the attempt on the simulation's pool, and closes that.
func (s *simulation) run(try attempt) *mistake {
	defer func() { _ = s.pool.Close() }() // frees the pool's handles; it has no hook that could fail
	return catch(try, (*pthreadpool.Pool)(s.pool))
}

// String says how the loops were run.
func (s *simulation) String() string {
	v := s.variation
	v.oddCuts = v.oddCuts && s.cutRanges.Load()
	return v.String()
}

func (s *simulation) used() bool   { return s.depths.Load() > 0 }
func (s *simulation) deepest() int { return int(s.depths.Load()) - 1 }

// part is a run of consecutive tiles, and the thread number that their kernel calls are given.
type part struct{ first, end, thread int }

// simulatedLoop is one loop of a simulation.
type simulatedLoop struct {
	pool.Loop
	threads int
	tracer  *tracer // or nil
}

// RunLoop implements pool.Interceptor.
func (s *simulation) RunLoop(loop pool.Loop) (*fault.PanicError, error) {
	l := simulatedLoop{loop, min(loop.Pool.ActiveThreads(), loop.Job.Tiles), s.tracer}
	// In a synctest bubble every job has a limit of 1, but only to keep real workers out of it.
	if loop.Job.Limit == 1 && !bubble.Inside() {
		l.threads = 1
	}
	if s.only != nil && *s.only != sched.Describe(l.Body, l.Job.Tiles) {
		l.threads = 1
	}
	l.Job.FloatMode |= cpu.CurrentFloatMode()
	depth := marks.Depth(marks.Kernel, l.Pool.Scheduler().Owner)
	usesGoroutines := s.order >= unsynchronized
	if usesGoroutines && depth > s.depth {
		// This loop is inside the tiles that are being checked. It must not call noteDepth, since
		// the race detector would take the atomic operations there as ordering those tiles.
		return l.runInOrder(l.wholeParts())
	}
	s.noteDepth(depth)
	s.hadSeveralTiles.CompareAndSwap(false, l.Job.Tiles > 1)
	s.cutRanges.CompareAndSwap(false, l.Job.Kind.Merged())
	switch {
	case l.threads == 1 || usesGoroutines && depth < s.depth:
		return l.runInOrder(l.wholeParts())
	case s.order == unsynchronized:
		return l.runUnsynchronized(s.stepsByDigit(l))
	}
	// Each loop has a generator of its own, so its numbers do not depend on which loops ran before it.
	random := rand.New(rand.NewPCG(s.seed, uint64(l.Job.Tiles)))
	parts := l.cut(s.variation, random)
	switch s.order {
	case concurrent:
		return l.runConcurrently(parts, &s.overlapAttempt)
	case reversed:
		slices.Reverse(parts)
	case shuffled:
		for n := range parts {
			parts[n].thread = random.IntN(l.threads)
		}
		random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	}
	return l.runInOrder(parts)
}

func (s *simulation) noteDepth(depth int) {
	for {
		seen := s.depths.Load()
		if seen > int64(depth) || s.depths.CompareAndSwap(seen, int64(depth)+1) {
			return
		}
	}
}

// maxParts bounds the memory for a loop's parts.
const maxParts = 1 << 20

// units returns the size in tiles of the smallest parts that the loop may be cut into, and their
// number. Range aligns its cuts, as on a real pool with as many threads.
func (l simulatedLoop) units() (size, count int) {
	size = 1
	if l.Job.Kind == sched.Aligned {
		size = sched.Alignment(l.Job.Tiles, l.threads)
	}
	for (l.Job.Tiles-1)/size >= maxParts {
		size *= 2
	}
	return size, (l.Job.Tiles-1)/size + 1
}

// partOf returns the part that covers the units from first to end, where a unit has size tiles.
func (l simulatedLoop) partOf(first, end, size, thread int) part {
	return part{first * size, int(min(uint(end)*uint(size), uint(l.Job.Tiles))), thread}
}

// wholeParts returns a single part that covers the whole loop, on thread 0.
func (l simulatedLoop) wholeParts() []part { return []part{{0, l.Job.Tiles, 0}} }

// maxConcurrentParts bounds how often a loop's threads wait for each other.
const maxConcurrentParts = 4096

// cut divides the loop into parts, and returns them in order. It gives consecutive parts to each
// thread.
func (l simulatedLoop) cut(v variation, random *rand.Rand) []part {
	size, count := l.units()
	length := 1
	switch v.order {
	case forward:
		length = (count-1)/l.threads + 1
	case concurrent:
		length = 1 + count/maxConcurrentParts
	}
	parts := make([]part, 0, count/length+1)
	for first := 0; first < count; {
		if l.Job.Kind.Merged() && v.oddCuts {
			length = 1 + 2*random.IntN(1+count/32)
		}
		end := min(first+length, count)
		parts = append(parts, l.partOf(first, end, size, (end*l.threads-1)/count))
		first = end
	}
	return parts
}

// runInOrder runs parts on the calling goroutine, until one fails or a context ends.
func (l simulatedLoop) runInOrder(parts []part) (panicked *fault.PanicError, err error) {
	panicked = sched.OnCaller(l.Pool.Scheduler(), l.Job, func() {
		for _, p := range parts {
			if l.tracer != nil {
				err = l.tracer.runPart(l, p)
			} else {
				err = l.runPart(p)
			}
			if err != nil {
				return
			}
		}
	})
	return panicked, err
}

func (l simulatedLoop) runPart(p part) (err error) {
	for next := p.first; next < p.end && err == nil; {
		err = l.Job.Contexts.Err()
		if err == nil {
			next, err = l.Body.Run(l.Job.Block(next, p.end), p.thread)
		}
	}
	return err
}
