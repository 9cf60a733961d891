package clock

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestItMovesInSmallSteps(t *testing.T) {
	smallest := time.Hour
	for range 1000 {
		before, after := Now(), Now()
		for after == before {
			after = Now()
		}
		smallest = min(smallest, after-before)
	}
	assert.Positive(t, smallest)
	assert.Less(t, smallest, 100*time.Microsecond)
}
