package work

// group is how many channels a tile of a convolution has.
const group = 16

// multiply computes rows first to end of a matrix-vector product. Depth must be a multiple of 32.
func (k *Kernels) multiply(first, end int) {
	const most = 256 // rows in one call of the assembly, which the garbage collector cannot interrupt
	for ; first < end; first += most {
		rows(k.Out[first:min(first+most, end)], k.Matrix[first*k.Depth:], k.In[:k.Depth])
	}
}

func portableRows(out, matrix, vector []float32) {
	for i := range out {
		var a, b, c, d float32
		for row, x := matrix[i*len(vector):], vector; len(x) >= 4 && len(row) >= 4; row, x = row[4:], x[4:] {
			a, b, c, d = a+row[0]*x[0], b+row[1]*x[1], c+row[2]*x[2], d+row[3]*x[3]
		}
		out[i] = a + b + c + d
	}
}

// multiplyColumns computes outputs first to end of a vector-matrix product. It walks all the rows
// of the matrix, and adds those columns of each row to the outputs.
func (k *Kernels) multiplyColumns(first, end int) {
	out, matrix := k.Out[first:end], asInt8(k.Matrix)
	whole := len(out) &^ 7
	clear(out)
	for row, scale := range k.In[:k.Depth] {
		strip := matrix[row*k.RangeI:][first:end]
		addScaled(out[:whole], strip, scale)
		portableAddScaled(out[whole:], strip[whole:], scale)
	}
}

func portableAddScaled(out []float32, weights []int8, scale float32) {
	for i, weight := range weights[:len(out)] {
		out[i] += scale * float32(weight)
	}
}

// convolve computes one group of channels of one row. The input is already
// padded, and Width is a multiple of 4.
func (k *Kernels) convolve(row, g int) {
	channels, line := k.RangeJ*group, (k.Width+k.Window-1)*k.Depth
	weights := k.Matrix[g*group*k.Window*k.Window*k.Depth:]
	patch(k.Out[row*k.Width*channels+g*group:], k.In[row*line:], weights, k.Window, k.Depth, line, channels, k.Width)
}

func portablePatch(out, in, weights []float32, window, depth, line, channels, width int) {
	for p := range width {
		var sums [group]float32
		w := weights
		for y := range window {
			for _, value := range in[y*line+p*depth:][:window*depth] {
				for c, weight := range w[:group] {
					sums[c] += value * weight
				}
				w = w[group:]
			}
		}
		for c, sum := range sums {
			out[p*channels+c] = max(sum, 0)
		}
	}
}
