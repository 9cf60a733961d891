// Package work describes the loops that every contender runs, and has their
// kernels in Go. The same kernels in C are in ../contend/kernels.h.
package work

// Shape says which loop function, and which kernel, a Loop has.
type Shape int

// These values must match the enum in ../contend/kernels.h.
const (
	Empty   Shape = iota // 1D; the kernel does nothing
	Items                // 1D; items From to To call spin, and the rest do nothing
	Tiled1D              // in these three, a tile calls spin in proportion to its area, with denormals disabled
	Plain2D
	Tiled2D
	Product     // a matrix of RangeI rows times a vector; the kernel takes any block of rows
	Columns     // a vector times an int8 matrix of Depth rows and RangeI columns; the kernel takes any strip of columns
	Convolution // 2D, over the output's rows and its groups of 16 channels; NHWC, with ReLU

	// The rest are operators of C libraries, which run their own loops.
	Depthwise         // XNNPACK's 3 × 3 convolution of each channel, with RangeI rows of output
	Pointwise         // XNNPACK's 1 × 1 convolution, to RangeJ channels
	NNPACKConvolution // in these four, RangeI is the input's side, and RangeJ the output's channels
	NNPACKFullyConnected
	NNPACKPooling
	NNPACKReLU
	NNPACKSoftmax // in these two, the output has RangeI rows of RangeJ values
	NNPACKProduct
)

// Previous is the Input of a loop that reads the output of the loop before it. In
// general, an Input or Weights of -n is the output of the nth loop before.
const Previous = -1

// Loop is one parallel loop.
type Loop struct {
	Shape                        Shape
	RangeI, RangeJ, TileI, TileJ int

	From, To int
	Steps    uint64 // steps of spin for each item or unit of a tile's area, times 65536

	Depth                 int  // a vector's length, or an image's channels
	Width, Window, Stride int  // of a convolution; Width is the output's
	Input, Weights        int  // offsets in the Maker's constants; see Previous for negative values
	Precomputed           bool // NNPACK transforms a convolution's kernel only once
}

// IsOperator reports whether the loop is a layer of XNNPACK or NNPACK.
func (l *Loop) IsOperator() bool { return l.Shape >= Depthwise }

// IsNNPACK reports whether the loop is a layer of NNPACK.
func (l *Loop) IsNNPACK() bool { return l.Shape >= NNPACKConvolution }

func (l *Loop) columns() int { return (l.RangeJ + l.TileJ - 1) / l.TileJ }

// Tiles counts the loop's tiles.
func (l *Loop) Tiles() int {
	if l.Shape <= Items || l.Shape == Product {
		return l.RangeI
	}
	return (l.RangeI + l.TileI - 1) / l.TileI * l.columns()
}

// Outputs counts the values that the loop writes.
func (l *Loop) Outputs() int {
	switch l.Shape {
	case Product, Columns:
		return l.RangeI
	case Convolution:
		return l.RangeI * l.Width * l.RangeJ * group
	case Depthwise:
		return l.RangeI * l.Width * l.Depth
	case Pointwise, NNPACKConvolution, NNPACKFullyConnected, NNPACKPooling, NNPACKReLU:
		return l.Width * l.Width * l.RangeJ
	case NNPACKSoftmax, NNPACKProduct:
		return l.RangeI * l.RangeJ
	}
	return 0
}

// Kernels is a loop together with its data and its kernel. The kernel is a closure, as it would be
// in a Go program. It is in One, Two or Four, by its number of parameters.
type Kernels struct {
	Loop
	In, Matrix, Out []float32

	One  func(i int)
	Two  func(a, b int)
	Four func(i, j, sizeI, sizeJ int)
}

func (k *Kernels) bind() {
	l := &k.Loop
	switch k.Shape {
	case Empty:
		k.One = func(int) {}
	case Items:
		k.One = func(i int) { Item(l, i) }
	case Tiled1D:
		k.Two = func(i, sizeI int) { Strip(l, i, sizeI) }
	case Plain2D:
		k.Two = func(i, j int) { Cell(l, i, j) }
	case Tiled2D:
		k.Four = func(i, j, sizeI, sizeJ int) { Tile(l, i, j, sizeI, sizeJ) }
	case Product:
		k.Two = k.multiply
	case Columns:
		k.Two = k.multiplyColumns
	case Convolution:
		k.Two = k.convolve
	}
}

// Run runs tiles first to end serially. It avoids a division for each tile.
func (k *Kernels) Run(first, end int) {
	switch k.Shape {
	case Empty, Items:
		for i, kernel := first, k.One; i < end; i++ {
			kernel(i)
		}
	case Tiled1D:
		for i := first * k.TileI; first < end; first, i = first+1, i+k.TileI {
			k.Two(i, min(k.TileI, k.RangeI-i))
		}
	case Product, Columns:
		k.Two(first, end)
	default:
		k.runRows(first, end)
	}
}

func (k *Kernels) runRows(first, end int) {
	two, four, rangeJ, tileJ := k.Two, k.Four, k.RangeJ, k.TileJ
	for i, j := first/k.columns()*k.TileI, first%k.columns()*tileJ; first < end; i, j = i+k.TileI, 0 {
		for sizeI := min(k.TileI, k.RangeI-i); j < rangeJ && first < end; j, first = j+tileJ, first+1 {
			if four != nil {
				four(i, j, sizeI, min(tileJ, rangeJ-j))
			} else {
				two(i, j)
			}
		}
	}
}
