package work

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReplaysHaveTheRecordedLoops(t *testing.T) {
	for network, want := range map[string][2]int{"squeezenet": {64, 11566}, "alexnet": {78, 74519}, "vgg-a": {148, 253294}} {
		loops, tiles := NewMaker().Replay(network), 0
		for _, l := range loops {
			tiles += l.Tiles()
		}
		assert.Equal(t, want, [2]int{len(loops), tiles})
	}
}

func TestKernelsMatchTheirDefinitions(t *testing.T) {
	const side, inputs, outputs = 8, 5, 32
	m := NewMaker()
	kernels, err := Bind(slices.Concat(m.Decoder(64, 288, 32), m.Convolution(side, inputs, outputs), m.Columns(7, 45)), m.constants)
	require.NoError(t, err)
	fastRows, fastPatch, fastAddScaled := rows, patch, addScaled
	for range 2 {
		Erase(kernels)
		for n := range kernels {
			require.True(t, math.IsNaN(Digest(kernels)), "a loop has yet to run")
			kernels[n].Run(0, 3)
			kernels[n].Run(3, kernels[n].Tiles())
		}
		for _, k := range kernels[:2] {
			for i, got := range k.Out {
				var want float32
				for j, x := range k.In[:k.Depth] {
					want += k.Matrix[i*k.Depth+j] * x
				}
				require.InDelta(t, want, got, 1e-4)
			}
		}
		k := kernels[2]
		for i, got := range k.Out {
			y, x, c := i/outputs/side, i/outputs%side, i%outputs
			var want float32
			for tap := range 9 * inputs {
				dy, dx := tap/inputs/3, tap/inputs%3
				want += k.In[((y+dy)*(side+2)+x+dx)*inputs+tap%inputs] * k.Matrix[(c/group*9*inputs+tap)*group+c%group]
			}
			require.InDelta(t, max(want, 0), got, 1e-4)
		}
		k = kernels[3]
		for i, got := range k.Out {
			var want float32
			for row, x := range k.In[:k.Depth] {
				want += x * float32(asInt8(k.Matrix)[row*k.RangeI+i])
			}
			require.InDelta(t, want, got, 1e-3)
		}
		rows, patch, addScaled = portableRows, portablePatch, portableAddScaled
	}
	rows, patch, addScaled = fastRows, fastPatch, fastAddScaled
}

func TestQuicksortSorts(t *testing.T) {
	m, forks := NewMaker(), 0
	m.values(20_000, 1)
	want := slices.Sorted(slices.Values(m.constants))
	Quicksort(m.constants, func(left, right func()) { forks++; right(); left() })
	assert.Equal(t, want, m.constants)
	assert.Greater(t, forks, 4)
}
