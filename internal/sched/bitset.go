package sched

import (
	"math/bits"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool/internal/cpu"
)

// bitset is a set of small numbers. An operation on one member is atomic.
type bitset []atomic.Uint64

func newBitset(size int) bitset {
	const wordsPerLine = cpu.LineSize / 8
	words := (size + 63) / 64
	return make(bitset, words, (words+wordsPerLine-1)/wordsPerLine*wordsPerLine) // on lines of its own
}

func (b bitset) add(n int) { b[n>>6].Or(1 << (n & 63)) }

// remove reports whether n was a member. Of several who try at once, one is told so.
func (b bitset) remove(n int) bool { return b[n>>6].And(^(1<<(n&63)))&(1<<(n&63)) != 0 }

// fill makes the members 0 to n-1.
func (b bitset) fill(n int) {
	for word := range b {
		b[word].Store(lowBits(n - 64*word))
	}
}

// next is the first member from n on, wrapping round, or -1 if there is none.
func (b bitset) next(n int) int {
	word := n >> 6
	members := b[word].Load() &^ lowBits(n&63)
	for range b {
		if members != 0 {
			break
		}
		if word++; word == len(b) {
			word = 0
		}
		members = b[word].Load()
	}
	if members == 0 {
		return -1
	}
	return 64*word + bits.TrailingZeros64(members)
}

func (b bitset) countBelow(n int) (count int) {
	for word := range b {
		count += bits.OnesCount64(b[word].Load() & lowBits(n-64*word))
	}
	return count
}

func lowBits(count int) uint64 { return 1<<uint(max(count, 0)) - 1 }
