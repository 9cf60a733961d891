package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/examples/internal/tensor"
	"github.com/pthreadpool/pthreadpool/examples/internal/testpool"
	"github.com/pthreadpool/pthreadpool/pooltest"
)

func readUnindented(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return regexp.MustCompile(`(?m)^[ \t]+|\r`).ReplaceAllString(string(text), "")
}

func TestEveryBlockOfThePageIsInThisPackage(t *testing.T) {
	page := readUnindented(t, "../../docs/porting.md")
	blocks := regexp.MustCompile("(?ms)^```(go|c)\n(.*?)^```$").FindAllStringSubmatch(page, -1)
	require.NotEmpty(t, blocks)
	// The page also has one block of shell commands, which the tests of package legacyabi run.
	require.Len(t, blocks, strings.Count(page, "```")/2-1, "every other block must be marked go or c")
	for _, block := range blocks {
		language, code := block[1], block[2]
		files, err := filepath.Glob("*." + language)
		require.NoError(t, err)
		found := slices.ContainsFunc(files, func(file string) bool {
			return strings.Contains(readUnindented(t, file), "\n"+code)
		})
		assert.True(t, found, "no .%s file has this block:\n%s", language, code)
	}
}

const rows, columns = 37, 1031

// checkBias calls add with a random matrix and bias, and checks the sums that add leaves in the
// matrix.
func checkBias(t *testing.T, add func(data, bias []float32)) {
	data, bias := tensor.Random(1, rows*columns, 1), tensor.Random(2, rows, 1)
	want := tensor.Widen(data)
	for i := range want {
		want[i] += float64(bias[i/columns])
	}
	add(data, bias)
	require.NoError(t, tensor.Compare(want, data))
}

func TestBias(t *testing.T) {
	testpool.Each(t, func(t *testing.T, pool *pthreadpool.Pool) {
		checkBias(t, func(data, bias []float32) { addBias(pool, data, bias, rows, columns) })
		checkBias(t, func(data, bias []float32) { newBiasLayer(bias, columns).run(pool, data) })

		layer, data := newBiasLayer(make([]float32, rows), columns), make([]float32, rows*columns)
		testpool.AssertNoAllocations(t, pool, func() error {
			layer.run(pool, data)
			return nil
		})
	})
}

func TestRowMedians(t *testing.T) {
	const width = 21
	data, want := tensor.Random(1, 99*width, 1), []float32{}
	for row := range slices.Chunk(data, width) {
		want = append(want, slices.Sorted(slices.Values(row))[width/2])
	}
	layer := medianLayer{columns: width}
	pooltest.CheckAgainst(t, want, 0, func(pool *pthreadpool.Pool, out []float32) {
		require.NoError(t, layer.run(t.Context(), pool, out, data))
	})
}

func TestPaddedAt(t *testing.T) {
	for x, want := range []float32{0, 0, 7, 8, 0} {
		assert.Equal(t, want, paddedAt([]float32{7, 8}, x, 2))
	}
}

func TestSumsHaveTheSameBitsOnAnyPool(t *testing.T) {
	values, exact := tensor.Random(1, 20*sumTile+5, 1), 0.0
	for _, value := range values {
		exact += float64(value)
	}
	for _, sum := range []func(*pthreadpool.Pool, []float32) float32{sumBySlots, sumByReduce} {
		serial := sum(nil, values)
		assert.InDelta(t, exact, serial, 1e-2)
		testpool.Each(t, func(t *testing.T, pool *pthreadpool.Pool) { assert.Equal(t, serial, sum(pool, values)) })
		pooltest.Check(t, func(pool *pthreadpool.Pool) []float32 { return []float32{sum(pool, values)} })
	}
}
