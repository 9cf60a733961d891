package keys

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAStaleKeyDoesNotFindTheNextValueAtItsIndex(t *testing.T) {
	var table Table[string]
	first := table.Insert("first")
	table.Remove(first)
	second := table.Insert("second")
	require.Equal(t, first.index(), second.index())

	for _, bad := range []Key{first, 0, second + 1, ^Key(0)} {
		_, ok := table.Lookup(bad)
		assert.False(t, ok)
		table.Remove(bad)
	}
	value, _ := table.Lookup(second)
	assert.Equal(t, "second", value)
}

func TestALookUpNeitherLocksNorAllocates(t *testing.T) {
	var table Table[int]
	key := table.Insert(7)
	table.mu.Lock()
	defer table.mu.Unlock()
	var value int
	assert.Zero(t, testing.AllocsPerRun(10, func() { value, _ = table.Lookup(key) }))
	assert.Equal(t, 7, value)
}

func TestKeysSurviveGrowthAndLeaveTheTableEmpty(t *testing.T) {
	var table Table[int]
	var users sync.WaitGroup
	for user := range 8 {
		users.Go(func() {
			var added []Key
			for n := range 200 {
				added = append(added, table.Insert(1000*user+n))
			}
			for n, key := range added {
				value, _ := table.Lookup(key)
				assert.Equal(t, 1000*user+n, value)
				table.Remove(key)
			}
		})
	}
	users.Wait()
	assert.Zero(t, table.size())
}
