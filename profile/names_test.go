package profile

import (
	"context"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

const here = "github.com/pthreadpool/pthreadpool/profile."

type layer struct{}

func (*layer) method(int)     {}
func plain(int)               {}
func pair(int, int)           {}
func generic[T any](T, int)   {}
func legacy(*layer, int, int) {}
func task()                   {}
func part(int, int, int)      {}
func sum(i, size int) int     { return i + size }

func forTile(pthreadpool.Tile) error { return nil }

var stored int

func store(i int) { stored = i }

// The first instructions of beginsInlined are those of the inlined store.
func beginsInlined(i int) { store(i) }

func withClosure(p *pthreadpool.Pool) { p.Compute1D(3, func(int) {}) }

func TestEachFormHasItsKernelShapeAndTiles(t *testing.T) {
	pool := newPool(t, 2)
	dims := []pthreadpool.Dim{pthreadpool.Tiled(9, 2), pthreadpool.Untiled(3)}
	for _, c := range []struct {
		kernel, shape string
		tiles         float64
		run           func(p *pthreadpool.Pool)
	}{
		{"withClosure.func1", "1D 3", 3, withClosure},
		{"(*layer).method", "1D 5", 5, func(p *pthreadpool.Pool) { p.Compute1D(5, new(layer).method) }},
		{"beginsInlined", "1D 1", 1, func(p *pthreadpool.Pool) { p.Compute1D(1, beginsInlined) }},
		{"pair", "2D 3 4", 12, func(p *pthreadpool.Pool) { p.Compute2D(3, 4, pair) }},
		{"pair", "1D 10/4", 3, func(p *pthreadpool.Pool) { p.Compute1DTiled(10, 4, pair) }},
		{"pair", "Range 50", 50, func(p *pthreadpool.Pool) { p.Range(50, pair) }},
		{"part", "Split 50/8", 2, func(p *pthreadpool.Pool) { p.Split(50, 8, part) }},
		{"task", "Do 2", 2, func(p *pthreadpool.Pool) { p.Do(task, func() {}) }},
		{"forTile", "For 9/2 3", 15, func(p *pthreadpool.Pool) { require.NoError(t, p.For(context.Background(), dims, forTile)) }},
		{"legacy", "2D 3 4", 12, func(p *pthreadpool.Pool) { pthreadpool.LegacyCompute2D(p, legacy, nil, 3, 4) }},
		{"legacy", "LegacyRun 9", 9, func(p *pthreadpool.Pool) { pthreadpool.LegacyRun(p, legacy, nil, 9) }},
		{"sum", "Reduce 10000/2", 5000, func(p *pthreadpool.Pool) { pthreadpool.Reduce(p, 10000, 2, 0, sum, sum) }},
		{"generic[...]", "1D 4", 4, func(p *pthreadpool.Pool) { pthreadpool.LegacyCompute1D(p, generic[string], "", 4) }},
	} {
		report := record(pool, func() { c.run(pool) })
		require.Len(t, report, 1, c.shape)
		assert.Equal(t, here+c.kernel, report[0].Kernel)
		assert.Equal(t, c.shape, report[0].Shape)
		assert.InDelta(t, c.tiles, report[0].Tiles, 1e-6, c.shape)
	}
}

func TestCKernelsHaveTheirSymbolsOrElseAnAddressAndALine(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("symbols are read only on Linux")
	}
	run := testenv.BuildProgram(t, "./testdata/ckernels")
	output, err := run(nil)
	require.NoError(t, err, output)
	assert.Contains(t, output, "scale|2D 64/4 100|2|1600\n")
	assert.Contains(t, output, "outer|1D 3|2|3\n")
	assert.Contains(t, output, "inner|1D 5|6|5\n")

	output, err = run(nil, "without symbols")
	require.NoError(t, err, output)
	assert.Regexp(t, `0x[0-9a-f]+ main.go:39\|2D 64/4 100\|2`, output)
	assert.Regexp(t, `0x[0-9a-f]+ in a C kernel\|1D 5\|6`, output)
}
