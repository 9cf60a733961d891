package sched

import (
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// lane holds one thread's unclaimed tiles. The thread takes from the front,
// and is the only one to add any. Thieves take from the back.
type lane struct {
	span atomic.Uint64 // from the low bit up: next, end, epoch

	signal atomic.Uint32 // the thread reads this between tiles
	seated atomic.Bool
	_      [cpu.LineSize - 16]byte
}

const (
	signalGoOn    = iota // the thread has a chunk of several tiles
	signalReturn         // it has not, or a thief asks for the rest of it
	signalStopped        // the loop has failed
)

func (n *lane) resetSignal(chunkSize uint32) {
	signal := uint32(signalGoOn)
	if chunkSize == 1 {
		signal = signalReturn
	}
	if n.signal.Load() != signal {
		n.signal.Store(signal)
	}
}

func (n *lane) askBack() {
	if n.signal.Load() == signalGoOn {
		n.signal.CompareAndSwap(signalGoOn, signalReturn)
	}
}

const (
	tileBits = 24
	// roundTiles is the most tiles that a lane can count. Longer loops run as
	// several rounds.
	roundTiles = 1<<tileBits - 1
	maxEpoch   = 1<<16 - 1
)

// span is the tiles from next up to end.
type span struct{ next, end uint32 }

func (s span) size() uint32 { return s.end - s.next }

func (p *plan) pack(s span) uint64 {
	return uint64(p.epoch)<<(2*tileBits) | uint64(s.end)<<tileBits | uint64(s.next)
}

func (p *plan) touched(word uint64) bool { return uint16(word>>(2*tileBits)) == p.epoch }

// spanOf reads a lane's word. A lane that nobody has touched in this epoch has
// its share, which spares the caller a write to every lane, and gives a thread
// the same tiles in every loop of the same size.
func (p *plan) spanOf(lane int, word uint64) span {
	if p.touched(word) {
		return span{uint32(word) & roundTiles, uint32(word>>tileBits) & roundTiles}
	}
	return p.shareOf(uint32(lane))
}

func (p *plan) shareOf(lane uint32) span {
	if p.solo {
		if lane == 0 {
			return span{1, p.tiles}
		}
		return span{}
	}
	size, larger := p.tiles/uint32(p.laneCount), p.tiles%uint32(p.laneCount)
	return span{lane*size + min(lane, larger), (lane+1)*size + min(lane+1, larger)}
}

// nextEpoch makes every lane untouched.
func (l *loop) nextEpoch() {
	if l.latest.epoch == maxEpoch {
		for lane := range l.lanes {
			l.lanes[lane].span.Store(0)
		}
		l.latest.epoch = 0
	}
	l.latest.epoch++
}

func (l *loop) anyUnclaimed() bool {
	if l.stopped.Load() {
		return false
	}
	for lane := range int(l.latest.laneCount) {
		if l.latest.spanOf(lane, l.lanes[lane].span.Load()).size() > 0 {
			return true
		}
	}
	return false
}
