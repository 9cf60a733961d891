package sched

import (
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// Body is a loop's shape and kernel.
type Body interface {
	// Run runs the tiles of chunk in order on the given thread: the first one
	// always, and each further one unless chunk.Over says otherwise. It returns
	// the first tile that it did not run. An error stops the loop.
	Run(chunk Chunk, thread int) (next int, err error)
}

// Chunk is a run of tiles that one thread has claimed.
type Chunk struct {
	First, End int
	signal     *atomic.Uint32 // of its lane
}

// Over reports whether a Body must return rather than run the tile next.
func (c Chunk) Over(next int) bool { return next == c.End || c.signal.Load() != signalGoOn }

// Stopped reports whether the loop has failed, for a Body whose tiles have parts.
func (c Chunk) Stopped() bool { return c.signal.Load() == signalStopped }

// alwaysGoOn is the signal of a loop that no other thread knows of.
var alwaysGoOn atomic.Uint32

// boxes holds one heap cell for each type of Body that a slot has run, so that
// showing a body to other threads allocates only the first time.
type boxes []Body

func boxFor[B any, P BodyPointer[B]](cache *boxes) P {
	for _, box := range *cache {
		if found, ok := box.(P); ok {
			return found
		}
	}
	box := P(&new(struct {
		_    [cpu.LineSize]byte
		body B
		_    [cpu.LineSize]byte
	}).body)
	*cache = append(*cache, box)
	return box
}

// BodyPointer is *B. It lets a box go into an interface without a copy.
type BodyPointer[B any] interface {
	*B
	Body
}
