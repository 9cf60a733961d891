package operators

// microkernels are the serial inner loops that have both a scalar and a vector form.
type microkernels struct {
	rectify func(output, input []float32)
	softmax func(output, input Matrix, rows int)
	// poolPairs takes the largest of each 2 × 2 square in two rows. It is nil if there is no special form for that.
	poolPairs func(output, top, bottom []float32)
	// multiplyPanel sets the rows × columns matrix c to a·panel. It is nil if there is no vector form.
	multiplyPanel func(c, a Matrix, panel []float32, rows, columns, depth int)
}

var (
	scalarKernels = microkernels{rectify: rectify, softmax: softmax}
	vectorKernels microkernels // set if the build and the CPU have them
)

// UseVectors makes the constructors choose vector microkernels. It starts out true if the program was built
// with Go 1.26's GOEXPERIMENT=simd, and the CPU has AVX2 and FMA. Otherwise it must stay false.
//
// A vector form may lose a NaN of the input, as NNPACK's kernels do.
var UseVectors bool

func chosenKernels() microkernels {
	if UseVectors {
		return vectorKernels
	}
	return scalarKernels
}
