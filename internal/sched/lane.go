package sched

import (
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// lane holds one thread's unclaimed tiles. The thread takes from the front,
// and is the only one to add any. Thieves take from the back.
type lane struct {
	span   atomic.Uint64 // from the low bit up: next, end, epoch, alarm
	seated atomic.Bool
	_      [cpu.LineSize - 12]byte
}

const (
	tileBits = 24
	// roundTiles is the most tiles that a lane can count. Longer loops run as
	// several rounds.
	roundTiles = 1<<tileBits - 1
	maxEpoch   = 1<<15 - 1
	spanAlarm  = 1 << 63 // changes a span without changing its meaning
)

// span is the tiles from next up to end.
type span struct{ next, end uint32 }

func (s span) size() uint32 { return s.end - s.next }

func pack(epoch uint16, s span) uint64 {
	return uint64(epoch)<<(2*tileBits) | uint64(s.end)<<tileBits | uint64(s.next)
}

// unpack reports false for a lane that nobody has touched in this epoch.
func unpack(epoch uint16, word uint64) (s span, touched bool) {
	return span{uint32(word) & roundTiles, uint32(word>>tileBits) & roundTiles},
		uint16(word>>(2*tileBits))&maxEpoch == epoch
}

// read returns a lane's tiles. An untouched lane has its equal share, which
// spares the caller a write to every lane, and gives a thread the same tiles
// in every loop of the same size.
func (l *loop) read(lane int) (word uint64, s span, touched bool) {
	word = l.lanes[lane].span.Load()
	if s, touched = unpack(l.epoch, word); !touched {
		s = span{l.shareStart(lane), l.shareStart(lane + 1)}
	}
	return word, s, touched
}

func (l *loop) shareStart(lane int) uint32 {
	lanes := uint32(l.laneCount)
	return uint32(lane)*(l.tiles/lanes) + min(uint32(lane), l.tiles%lanes)
}

// nextEpoch makes every lane untouched.
func (l *loop) nextEpoch() {
	if l.epoch == maxEpoch {
		for lane := range l.lanes {
			l.lanes[lane].span.Store(0)
		}
		l.epoch = 0
	}
	l.epoch++
}

func (l *loop) anyUnclaimed() bool {
	if l.stopped.Load() {
		return false
	}
	for lane := range int(l.laneCount) {
		if _, s, _ := l.read(lane); s.size() > 0 {
			return true
		}
	}
	return false
}
