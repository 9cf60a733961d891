package sched

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestABitsetSpansWords(t *testing.T) {
	b := newBitset(200)
	assert.Equal(t, math.MaxInt, b.next(0))
	assert.False(t, b.anyBelow(200))
	for n := range 130 {
		b.add(n)
	}
	assert.Equal(t, 130, b.countBelow(200))
	assert.Equal(t, 64, b.countBelow(64))
	for n := range 130 {
		if n != 70 {
			b.remove(n)
		}
	}
	assert.Equal(t, []int{70, 70, math.MaxInt, math.MaxInt}, []int{b.next(0), b.next(70), b.next(71), b.next(256)})
	assert.False(t, b.anyBelow(70))
	assert.True(t, b.anyBelow(71))
}
