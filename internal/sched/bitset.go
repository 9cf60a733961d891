package sched

import (
	"math"
	"math/bits"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// bitset is a set of small numbers. An operation on one member is atomic.
type bitset []uint64

func newBitset(size int) bitset {
	const wordsPerLine = cpu.LineSize / 8
	words := (size + 63) / 64
	return make(bitset, words, (words+wordsPerLine-1)/wordsPerLine*wordsPerLine) // whole cache lines
}

func (b bitset) add(n int) { atomic.OrUint64(&b[n>>6], 1<<(n&63)) }

func (b bitset) has(n int) bool { return atomic.LoadUint64(&b[n>>6])&(1<<(n&63)) != 0 }

func (b bitset) remove(n int) { atomic.AndUint64(&b[n>>6], ^(1 << (n & 63))) }

// clear writes only the words that have members, so an empty set stays in every cache.
func (b bitset) clear() {
	for word := range b {
		if atomic.LoadUint64(&b[word]) != 0 {
			atomic.StoreUint64(&b[word], 0)
		}
	}
}

// next is the first member from n on, or math.MaxInt if there is none.
func (b bitset) next(n int) int {
	for word := n >> 6; word < len(b); word++ {
		members := atomic.LoadUint64(&b[word]) &^ lowBits(n-64*word)
		if members != 0 {
			return 64*word + bits.TrailingZeros64(members)
		}
	}
	return math.MaxInt
}

func (b bitset) anyBelow(n int) bool {
	for word := range b {
		members := atomic.LoadUint64(&b[word])
		if members != 0 {
			return 64*word+bits.TrailingZeros64(members) < n
		}
	}
	return false
}

func (b bitset) countBelow(n int) (count int) {
	for word := range b {
		count += bits.OnesCount64(atomic.LoadUint64(&b[word]) & lowBits(n-64*word))
	}
	return count
}

func lowBits(count int) uint64 { return 1<<uint(max(count, 0)) - 1 }
