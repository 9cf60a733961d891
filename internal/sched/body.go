package sched

import (
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// Body is a loop's shape and kernel.
type Body interface {
	// Run runs the tiles of block in order, at the given place: the first one
	// always, and each further one unless block.Over says otherwise. It returns
	// the first tile that it did not run. An error stops the loop.
	Run(block Block, place int) (next int, err error)
}

// BodyPointer is *B. It lets a Body go into an interface without a copy.
type BodyPointer[B any] interface {
	*B
	Body
}

// Block is consecutive tiles that one thread has claimed.
type Block struct {
	First, End int
	signal     *atomic.Uint32
	contexts   Contexts
}

// The values of a loop's signal, which its threads read between tiles.
const (
	signalGoOn = iota
	signalAskContexts
	signalStopped
)

// Over reports whether a Body must return rather than run the tile next.
func (b *Block) Over(next int) bool { return next == b.End || b.Stopped() }

// Stopped reports whether the loop has failed or was cancelled, for a Body whose
// tiles have parts.
func (b *Block) Stopped() bool { return b.signalled(mustStop) }

// signalled takes its one check as a parameter. The compiler rates such a call as
// cheap, and only so inlines Over, which runs after every tile.
func (b *Block) signalled(check func(Block) bool) bool {
	return b.signal.Load() != signalGoOn && check(*b)
}

func mustStop(b Block) bool { return b.signal.Load() == signalStopped || b.contexts.Err() != nil }

// boxes holds one heap cell for each type of Body that a record has run, so that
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
