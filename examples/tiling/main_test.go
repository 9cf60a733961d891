package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/examples/internal/testpool"
	"github.com/pthreadpool/pthreadpool/pooltest"
)

func outputOf(pool *pthreadpool.Pool, t tiling) []float32 {
	n := newNetwork()
	n.run(pool, t)
	return n.output
}

func TestMendingKeepsTheResult(t *testing.T) {
	assert.Equal(t, outputOf(nil, asPorted), outputOf(nil, mended))
	pooltest.Check(t, func(pool *pthreadpool.Pool) []float32 { return outputOf(pool, mended) })
}

// The report has advice for each of the three layers, but this test checks only "too few tiles".
// The other two depend on the machine's timing.
func TestItPrintsBothReportsAndTheGain(t *testing.T) {
	var text strings.Builder
	compare(&text, testpool.New(t, pthreadpool.WithThreads(2)), 3)
	before, after, found := strings.Cut(text.String(), "Mended:")
	require.True(t, found)
	for _, layer := range []string{"project", "activate", "attend"} {
		assert.Contains(t, before, "(*network)."+layer)
		assert.Contains(t, after, "(*network)."+layer)
	}
	assert.Contains(t, before, "too few tiles, 1 for 2 threads")
	assert.NotContains(t, after, "too few tiles")
	assert.Regexp(t, `\d\.\d\d times as fast`, after)
}
