package testenv

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

type failures int

func (f *failures) Errorf(string, ...any) { *f++ }

var kept []byte

func TestAssertNoAllocationsNoticesARareOne(t *testing.T) {
	var failed failures
	runs := 0
	AssertNoAllocations(&failed, nil, func() {
		runs++
		if runs%40 == 0 {
			kept = make([]byte, 64)
		}
	})
	assert.EqualValues(t, 1, failed)
	AssertNoAllocations(t, nil, func() { clear(kept) })
}
