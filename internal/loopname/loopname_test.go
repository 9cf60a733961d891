package loopname

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// The tests of package profile cover the names of real loops.

func TestAnAddressInNoFileHasNoSymbol(t *testing.T) {
	assert.Empty(t, symbolAt(1))
}
