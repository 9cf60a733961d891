package clib

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAStaleHandleDoesNotFindTheNextTenant(t *testing.T) {
	var table handleTable[string]
	first := table.insert("first")
	table.remove(first)
	second := table.insert("second")
	require.Equal(t, first.index(), second.index())

	for _, bad := range []handle{first, 0, second + 1, ^handle(0)} {
		_, ok := table.lookup(bad)
		assert.False(t, ok)
		table.remove(bad)
	}
	value, _ := table.lookup(second)
	assert.Equal(t, "second", value)
}

func TestALookUpNeitherLocksNorAllocates(t *testing.T) {
	var table handleTable[int]
	h := table.insert(7)
	table.mu.Lock()
	defer table.mu.Unlock()
	var value int
	assert.Zero(t, testing.AllocsPerRun(10, func() { value, _ = table.lookup(h) }))
	assert.Equal(t, 7, value)
}

func TestHandlesSurviveGrowthAndLeaveTheTableEmpty(t *testing.T) {
	var table handleTable[int]
	var users sync.WaitGroup
	for user := range 8 {
		users.Go(func() {
			var handles []handle
			for n := range 200 {
				handles = append(handles, table.insert(1000*user+n))
			}
			for n, h := range handles {
				value, _ := table.lookup(h)
				assert.Equal(t, 1000*user+n, value)
				table.remove(h)
			}
		})
	}
	users.Wait()
	assert.Zero(t, table.size())
}
