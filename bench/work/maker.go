package work

import (
	_ "embed"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

//go:embed nnpack-loops.tsv
var recording string

// Maker makes loops, and their constants: the weights and inputs that the loops read.
type Maker struct {
	constants []float32
	random    *rand.Rand
	step      float64 // nanoseconds of one step of spin
}

// NewMaker returns a Maker. It takes a few milliseconds to measure how fast this machine runs spin.
func NewMaker() *Maker {
	const steps = 50_000
	return &Maker{random: rand.New(rand.NewPCG(1, 2)), step: fastest(func() { spin(1, steps) }) / steps}
}

func fastest(run func()) (nanoseconds float64) {
	best := time.Hour
	for range 200 {
		start := time.Now()
		run()
		best = min(best, time.Since(start))
	}
	return float64(best)
}

func (m *Maker) steps(nanoseconds float64) uint64 {
	return uint64(math.Round(nanoseconds / m.step * 65536))
}

// values adds random constants, and returns their offset.
func (m *Maker) values(count int, variance float64) int {
	offset, bound := len(m.constants), float32(math.Sqrt(3*variance))
	m.constants = slices.Grow(m.constants, count)
	for range count {
		m.constants = append(m.constants, bound*(2*m.random.Float32()-1))
	}
	return offset
}

// Empty is a loop of items that do nothing.
func (*Maker) Empty(items int) []Loop {
	return []Loop{{Shape: Empty, RangeI: items, RangeJ: 1, TileI: 1, TileJ: 1}}
}

// Uniform is a loop of items that take equally long.
func (m *Maker) Uniform(items int, each time.Duration) []Loop { return m.Skewed(items, 0, items, each) }

// Skewed is a loop in which only the items in the range [from, to) take time.
func (m *Maker) Skewed(items, from, to int, each time.Duration) []Loop {
	return []Loop{{Shape: Items, RangeI: items, RangeJ: 1, TileI: 1, TileJ: 1, From: from, To: to, Steps: m.steps(float64(each))}}
}

// Moving is a series of Skewed loops, one for each of the positions. In each loop, the heavy items
// start at that position.
func (m *Maker) Moving(items, heavy int, each time.Duration, positions ...int) (loops []Loop) {
	for _, from := range positions {
		loops = append(loops, m.Skewed(items, from, from+heavy, each)...)
	}
	return loops
}

// Replay is the recorded loops of a network.
func (m *Maker) Replay(network string) (loops []Loop) {
	shapes := map[string]Shape{"1d_tiled": Tiled1D, "2d": Plain2D, "2d_tiled": Tiled2D}
	for line := range strings.Lines(recording) {
		rest, ours := strings.CutPrefix(line, network+"\t")
		if !ours {
			continue
		}
		var l Loop
		var layer, shape string
		var serial float64
		if _, err := fmt.Sscan(rest, &layer, &shape, &l.RangeI, &l.RangeJ, &l.TileI, &l.TileJ, &serial); err != nil {
			panic(fmt.Sprintf("nnpack-loops.tsv: %q: %v", line, err))
		}
		l.Shape, l.Steps = shapes[shape], m.steps(serial/float64(l.RangeI*l.RangeJ))
		loops = append(loops, l)
	}
	return loops
}

// Decoder is a chain of matrix-vector products, each of which reads the output of the one before.
// The lengths are those of the input and of each output, and must be multiples of 32.
func (m *Maker) Decoder(lengths ...int) (loops []Loop) {
	input := m.values(lengths[0], 1)
	for n, rows := range lengths[1:] {
		depth := lengths[n]
		loops = append(loops, Loop{Shape: Product, RangeI: rows, RangeJ: 1, TileI: 1, TileJ: 1,
			Depth: depth, Input: input, Weights: m.values(rows*depth, 1/float64(depth))})
		input = Previous
	}
	return loops
}

// Lasting repeats a Decoder's loops until they take the given time on one thread of this machine.
// The Decoder's first and last lengths must be equal.
func (m *Maker) Lasting(length time.Duration, decoder []Loop) []Loop {
	pass := fastest(func() {
		for _, l := range decoder {
			k := Kernels{Loop: l, In: m.constants, Matrix: m.constants[l.Weights:], Out: make([]float32, l.RangeI)}
			k.multiply(0, l.RangeI)
		}
	})
	loops := slices.Clone(decoder[:1])
	for n := 1; n < int(math.Round(float64(length)/pass*float64(len(decoder)))); n++ {
		loops = append(loops, decoder[n%len(decoder)])
		loops[n].Input = Previous
	}
	return loops
}

// Columns is a vector times an int8 matrix. The values of the weights do not matter, so it reuses
// the bytes at the start of the constants.
func (m *Maker) Columns(rows, columns int) []Loop {
	m.values(max((rows*columns+3)/4-len(m.constants), 0), 1)
	return []Loop{{Shape: Columns, RangeI: columns, RangeJ: 1, TileI: 1, TileJ: 1, Depth: rows, Input: m.values(rows, 1)}}
}

// Convolution is a 3 × 3 layer whose output is a square of the given side, which must be a multiple
// of 4.
func (m *Maker) Convolution(side, inputs, outputs int) []Loop {
	return []Loop{m.convolution(side, inputs, outputs, 3, m.values((side+2)*(side+2)*inputs, 1))}
}

func (m *Maker) convolution(side, inputs, outputs, window, input int) Loop {
	fanIn := window * window * inputs
	return Loop{Shape: Convolution, RangeI: side, RangeJ: outputs / group, TileI: 1, TileJ: 1,
		Depth: inputs, Width: side, Window: window, Input: input, Weights: m.values(fanIn*outputs, 2/float64(fanIn))}
}

// MobileNet is the 13 blocks of MobileNet v1, on a square image of the given side. Its width
// multiplier is halves/2. Each block is a Depthwise loop and a 1 × 1 Convolution.
func (m *Maker) MobileNet(image, halves int) (loops []Loop) {
	side, channels := image/2, 16*halves
	input := m.values(side*side*channels, 1)
	for n, outputs := range []int{32, 64, 64, 128, 128, 256, 256, 256, 256, 256, 256, 512, 512} {
		outputs *= halves
		stride := 1
		if n > 0 && outputs > channels {
			stride = 2
		}
		side /= stride
		loops = append(loops, m.block(input, side, stride, channels, outputs)...)
		input, channels = Previous, outputs
	}
	return loops
}

// AllInXNNPACK returns a network with XNNPACK's operators in place of its 1 × 1 convolutions.
func AllInXNNPACK(network []Loop) []Loop {
	network = slices.Clone(network)
	for n := range network {
		l := &network[n]
		if l.Shape == Convolution {
			l.Shape, l.RangeJ, l.Stride = Pointwise, l.RangeJ*group, 1
		}
	}
	return network
}

// Blocks is a series of MobileNet's blocks that keep the image's size.
func (m *Maker) Blocks(count, side, channels int) (loops []Loop) {
	input := m.values(side*side*channels, 1)
	for range count {
		loops = append(loops, m.block(input, side, 1, channels, channels)...)
		input = Previous
	}
	return loops
}

// block is a block of MobileNet whose output has the given side.
func (m *Maker) block(input, side, stride, inputs, outputs int) []Loop {
	return []Loop{
		{Shape: Depthwise, RangeI: side, Width: side, Depth: inputs, Stride: stride, Input: input, Weights: m.values(9*inputs, 2.0/9)},
		m.convolution(side, inputs, outputs, 1, Previous),
	}
}
