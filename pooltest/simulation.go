package pooltest

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/cpu"
	"github.com/pthreadpool/pthreadpool/internal/fault"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/pool"
	"github.com/pthreadpool/pthreadpool/internal/sched"
	"github.com/pthreadpool/pthreadpool/internal/shape"
)

// simulation is a pool that runs its loops as one variation says.
type simulation struct {
	variation
	seed uint64
	pool *pool.Pool

	depths         atomic.Int64 // one more than the deepest nesting of a loop so far
	needsNextDigit atomic.Bool  // a loop had more tiles than the digits so far tell apart
	meetings       meetings
}

func newSimulation(v variation, seed uint64) *simulation {
	s := &simulation{variation: v, seed: seed}
	bubble.Outside(func() { s.pool = pool.Simulated(v.threads, s) })
	return s
}

func (s *simulation) used() bool   { return s.depths.Load() > 0 }
func (s *simulation) deepest() int { return int(s.depths.Load()) - 1 }

// part is consecutive tiles that one call of the Body runs, and the thread that it is told it has.
type part struct{ first, end, thread int }

// simulatedLoop is one loop of a simulation.
type simulatedLoop struct {
	pool.Loop
	threads int
}

// RunLoop implements pool.Interceptor.
func (s *simulation) RunLoop(loop pool.Loop) (*fault.PanicError, error) {
	l := simulatedLoop{loop, min(loop.Pool.ActiveThreads(), loop.Job.Tiles)}
	if loop.Job.Limit == 1 && !bubble.Inside() { // a bubble's limit is only there to keep real workers out
		l.threads = 1
	}
	if cpu.FlushesDenormals() {
		l.Job.Flags |= sched.DisableDenormals
	}
	depth := marks.Depth(marks.Kernel, l.Pool.Scheduler().Owner)
	usesGoroutines := s.order >= unsynchronized
	if usesGoroutines && depth > s.depth {
		return l.runInOrder(l.wholeParts()) // it must write nothing shared, or it would order the outer tiles
	}
	s.noteDepth(depth)
	switch {
	case l.threads == 1 || usesGoroutines && depth < s.depth:
		return l.runInOrder(l.wholeParts())
	case s.order == unsynchronized:
		return l.runUnsynchronized(s.turnsByDigit(l))
	}
	// Each loop draws the same numbers, whichever goroutines start loops before it.
	random := rand.New(rand.NewPCG(s.seed, uint64(l.Job.Tiles)))
	parts := l.cut(s.variation, random)
	switch s.order {
	case concurrent:
		return l.runConcurrently(parts, &s.meetings)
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

// units returns the size and the number of the smallest parts that a loop may be cut into. Range
// promises more alignment on fewer threads, so this is what it promises on the most.
func (l simulatedLoop) units() (size, count int) {
	size = 1
	if l.Job.Kind == sched.Aligned {
		size = sched.Alignment(l.Job.Tiles, shape.MaxThreads)
	}
	for (l.Job.Tiles-1)/size >= maxParts {
		size *= 2
	}
	return size, (l.Job.Tiles-1)/size + 1
}

// partOf is units first to end, each of the given size.
func (l simulatedLoop) partOf(first, end, size, thread int) part {
	return part{first * size, int(min(uint(end)*uint(size), uint(l.Job.Tiles))), thread}
}

// wholeParts is the loop as one thread runs it.
func (l simulatedLoop) wholeParts() []part { return []part{{0, l.Job.Tiles, 0}} }

// maxConcurrentParts bounds how often a loop's threads wait for each other.
const maxConcurrentParts = 4096

// cut returns the loop's parts in order. Each thread has consecutive ones.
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
	panicked = sched.OnCaller(l.Pool.Scheduler(), l.Job.Flags, func() {
		for _, p := range parts {
			err = l.runPart(p)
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
