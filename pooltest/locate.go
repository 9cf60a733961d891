package pooltest

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/pthreadpool/pthreadpool/internal/loopname"
	"github.com/pthreadpool/pthreadpool/internal/sched"
)

// This file finds the loop and the tiles behind a mistake, by running the kernel again.

// mostNamed bounds the loops, and the tiles, that a failure names.
const mostNamed = 3

// mostIsolated bounds the further runs that look for the loop at fault.
const mostIsolated = 64

// locate returns lines that say where a mistake was made, each with a newline before it.
func locate(try attempt, v variation, seed uint64, m *mistake) (lines string) {
	repeats := v.order < unsynchronized
	if !repeats {
		v.order = forward
	}
	t := &tracer{changed: m.changed, names: map[sched.Description]string{}}
	s := newSimulation(v, seed)
	s.tracer = t
	s.run(try)

	if m.panicked != nil {
		return explainPanic(m.panicked, t.unfinished, v.threads)
	}
	suspects := t.loops
	if repeats && len(suspects) > 1 {
		suspects = isolate(try, v, seed, suspects)
	}
	var names []string
	for _, loop := range suspects {
		names = append(names, t.names[loop])
	}
	if len(names) > 0 {
		lines += "\nThe loop is " + joinSome(names, " or ") + "."
	}
	if len(t.writers) > 0 {
		lines += fmt.Sprintf("\nIndex %d was written by %s.", m.index, joinSome(t.writers, ", and then by "))
	}
	return lines
}

func explainPanic(panicked error, tile string, threads int) (lines string) {
	if tile != "" {
		lines += "\nThe panic came from " + tile + "."
	}
	// An index that is out of range is often a thread's number, used on scratch space for fewer threads.
	if threads > 1 && strings.Contains(panicked.Error(), "index out of range") {
		lines += "\nScratch space that is kept between calls must be made again when a pool has more threads."
	}
	return fmt.Sprintf("%s\n%v", lines, panicked)
}

func joinSome(names []string, separator string) string {
	if len(names) > mostNamed {
		names = append(names[:mostNamed:mostNamed], fmt.Sprint(len(names)-mostNamed, " more"))
	}
	return strings.Join(names, separator)
}

// isolate returns the first of the loops that makes the kernel fail when all the others run serially. If it
// finds none, it returns them all.
func isolate(try attempt, v variation, seed uint64, loops []sched.Description) []sched.Description {
	failsWith := func(only sched.Description) bool {
		s := newSimulation(v, seed)
		s.only = &only
		return s.run(try) != nil
	}
	if failsWith(sched.Description{}) { // it fails with every loop serial
		return loops
	}
	n := slices.IndexFunc(loops[:min(len(loops), mostIsolated)], failsWith)
	if n < 0 {
		return loops
	}
	return loops[n : n+1]
}

// tracer follows a simulation's tiles one by one.
type tracer struct {
	changed func() bool // as in mistake

	mu         sync.Mutex // the kernel may start loops on several goroutines
	loops      []sched.Description
	names      map[sched.Description]string
	writers    []string // the tiles that changed the value
	unfinished string   // the first tile that did not return
}

// runPart is simulatedLoop.runPart, for one call of the kernel at a time.
func (t *tracer) runPart(l simulatedLoop, p part) (err error) {
	loop := sched.Describe(l.Body, l.Job.Tiles)
	t.noteLoop(loop)
	for first, end := p.first, 0; first < p.end && err == nil; first = end {
		end = first + 1
		if l.Job.Kind.Merged() {
			end = p.end
		}
		err = t.runTile(l, loop, part{first, end, p.thread})
	}
	return err
}

func (t *tracer) noteLoop(loop sched.Description) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.names[loop] == "" {
		kernel := loopname.Kernel(loop)()
		t.names[loop] = fmt.Sprintf("%s (%s)", kernel[strings.LastIndex(kernel, "/")+1:], loopname.Shape(loop))
		t.loops = append(t.loops, loop)
	}
	if t.changed != nil {
		t.changed() // forgets what was written before this part
	}
}

func (t *tracer) runTile(l simulatedLoop, loop sched.Description, p part) error {
	returned := false
	defer func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if !returned && t.unfinished == "" {
			t.unfinished = nameTile(l, loop, p) + " of " + t.names[loop]
		}
		if t.changed != nil && t.changed() {
			t.writers = append(t.writers, nameTile(l, loop, p)+" of "+t.names[loop])
		}
	}()
	err := l.runPart(p)
	returned = true
	return err
}

// nameTile names a part by where it starts on each axis. Where the scheduler's tiles are not the user's, as in
// Split and Reduce, it gives the part's number.
func nameTile(l simulatedLoop, loop sched.Description, p part) string {
	var starts []int
	rest, tiles := p.first, 1
	for _, axis := range slices.Backward(loop.Axes[:]) {
		if axis.Range > 0 {
			size := max(axis.Tile, 1)
			count := (axis.Range-1)/size + 1
			starts = slices.Insert(starts, 0, rest%count*size)
			rest, tiles = rest/count, tiles*count
		}
	}
	switch {
	case tiles != l.Job.Tiles:
		return fmt.Sprint("part ", p.first)
	case l.Job.Kind.Merged():
		return fmt.Sprint("the part that starts at ", starts)
	}
	return fmt.Sprint("the tile at ", starts)
}
