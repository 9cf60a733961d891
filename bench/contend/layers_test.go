//go:build cgo

package contend

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool/bench/work"
)

// runLayer runs a layer's loops on the named contender, and returns them with their outputs.
func runLayer(t *testing.T, name string, maker *work.Maker, loops []work.Loop) []work.Kernels {
	file, err := maker.Share()
	require.NoError(t, err)
	constants, err := work.Map(file)
	require.NoError(t, err)
	require.NoError(t, file.Close())
	contender, err := New(name, Job{Requests: [][]work.Loop{loops}, Threads: 2}, constants)
	require.NoError(t, err)
	defer contender.Close()
	work.Erase(contender.kernels)
	contender.Run()
	return contender.kernels
}

var layerContenders = []string{"serial", "ours/handle", "ours/go/handle"}

func TestTheWinogradLayerMatchesADirectConvolution(t *testing.T) {
	const inputs, outputs = 5, 12
	for _, name := range layerContenders {
		for _, side := range []int{18, 36} {
			maker := work.NewMaker()
			loops := runLayer(t, name, maker, maker.Winograd(side, inputs, outputs))
			weights, image, output := loops[0].Matrix, loops[1].In, loops[len(loops)-1].Out
			require.Len(t, output, outputs*side*side)
			for i, got := range output {
				channel, y, x := i/side/side, i/side%side, i%side
				var want float64
				for tap := range 9 * inputs {
					input, dy, dx := tap/9, tap/3%3, tap%3
					want += float64(image[(input*(side+2)+y+dy)*(side+2)+x+dx] * weights[channel*9*inputs+tap])
				}
				require.InDelta(t, want, got, 1e-3, "%s, channel %d, row %d, column %d", name, channel, y, x)
			}
		}
	}
}

func TestThePoolingLayerTakesTheLargestOfFour(t *testing.T) {
	const side, channels = 5, 3
	for _, name := range layerContenders {
		maker := work.NewMaker()
		layer := runLayer(t, name, maker, maker.Pooling(side, channels))[0]
		require.Len(t, layer.Out, channels*side*side)
		for i, got := range layer.Out {
			channel, y, x := i/side/side, i/side%side, i%side
			pixel := func(dy, dx int) float32 { return layer.In[(channel*2*side+2*y+dy)*2*side+2*x+dx] }
			require.Equal(t, max(pixel(0, 0), pixel(0, 1), pixel(1, 0), pixel(1, 1)), got, name)
		}
	}
}
