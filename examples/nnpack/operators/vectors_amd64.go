// Package archsimd is an experiment, and may change with each version of Go.

//go:build goexperiment.simd && !go1.27

package operators

import (
	"math"
	"simd/archsimd"
)

// Go's scalar arithmetic uses SSE, which is very slow while the upper halves of the vector registers are in
// use. So vector code has functions of its own, and each ends by clearing those halves.

const lanes = 8

type vector = archsimd.Float32x8

func init() {
	if archsimd.X86.AVX2() && archsimd.X86.FMA() {
		vectorKernels = microkernels{rectifyVectors, softmaxVectors, poolPairsVectors, multiplyPanelVectors}
		UseVectors = true
	}
}

func load(values []float32, at int) vector {
	return archsimd.LoadFloat32x8((*[lanes]float32)(values[at : at+lanes]))
}

func store(values []float32, at int, v vector) { v.Store((*[lanes]float32)(values[at : at+lanes])) }

func broadcast(value float32) vector { return archsimd.BroadcastFloat32x8(value) }

// A tile's last values are left to scalar code. To load a whole vector, blend it and store it again would race
// with the next tile. The SlicePart functions avoid that, but fail the pointer checks of -race.

func rectifyVectors(output, input []float32) {
	var zero vector
	i := 0
	for ; i+4*lanes <= len(input); i += 4 * lanes {
		from, to := (*[4 * lanes]float32)(input[i:]), (*[4 * lanes]float32)(output[i:]) // arrays need no further bounds checks
		store(to[:], 0, load(from[:], 0).Max(zero))
		store(to[:], lanes, load(from[:], lanes).Max(zero))
		store(to[:], 2*lanes, load(from[:], 2*lanes).Max(zero))
		store(to[:], 3*lanes, load(from[:], 3*lanes).Max(zero))
	}
	archsimd.ClearAVXUpperBits()
	rectify(output[i:], input[i:])
}

func poolPairsVectors(output, top, bottom []float32) {
	inOrder := archsimd.LoadUint32x8(&[lanes]uint32{0, 1, 4, 5, 2, 3, 6, 7})
	x := 0
	for ; x+lanes <= len(output); x += lanes {
		upper, lower := (*[2 * lanes]float32)(top[2*x:]), (*[2 * lanes]float32)(bottom[2*x:])
		left := load(upper[:], 0).Max(load(lower[:], 0))
		right := load(upper[:], lanes).Max(load(lower[:], lanes))
		even, odd := left.SelectFromPairGrouped(0, 2, 4, 6, right), left.SelectFromPairGrouped(1, 3, 5, 7, right)
		store(output, x, even.Max(odd).Permute(inOrder)) // the selection works on each half of a vector apart
	}
	archsimd.ClearAVXUpperBits()
	for ; x < len(output); x++ {
		output[x] = max(top[2*x], top[2*x+1], bottom[2*x], bottom[2*x+1])
	}
}

// softmaxVectors does each step for all its rows before the next. One step of a short row must wait for the
// step before, but the CPU can work on several rows at once.
func softmaxVectors(output, input Matrix, rows int) {
	channels := input.Stride
	whole := channels / lanes * lanes // the values after these are left to scalar code
	var largestOfRows, sumsOfRows [maxSoftmaxRows]perRow
	largest, sums := largestOfRows[:rows], sumsOfRows[:rows]

	findLargest(largest, input, whole)
	for n := range rows {
		for _, value := range input.Row(n, channels)[whole:] {
			largest[n][0] = max(largest[n][0], value)
		}
	}
	exponentials(sums, output, input, largest, whole)
	for n := range rows {
		in, out := input.Row(n, channels)[whole:], output.Row(n, channels)[whole:]
		for i, value := range in {
			out[i] = float32(math.Exp(float64(value - largest[n][0])))
			sums[n][0] += out[i]
		}
		for i := range out {
			out[i] /= sums[n][0]
		}
	}
	divide(output, sums, whole)
}

// perRow has one number of a row in its first element. It is that wide because taking a single value out of a
// vector would use SSE.
type perRow = [lanes / 2]float32

// The next three functions take the first columns of each row, which must be whole vectors.

func findLargest(results []perRow, input Matrix, columns int) {
	for n := range results {
		row, largest := input.Row(n, columns), broadcast(-math.MaxFloat32)
		for i := 0; i <= len(row)-lanes; i += lanes {
			largest = largest.Max(load(row, i))
		}
		largest = largest.Max(swapHalves(largest))
		largest = largest.Max(swapPairs(largest))
		largest.Max(swapNeighbours(largest)).GetLo().Store(&results[n])
	}
	archsimd.ClearAVXUpperBits()
}

func divide(values Matrix, divisors []perRow, columns int) {
	for n := range divisors {
		row, factor := values.Row(n, columns), broadcast(1).Div(broadcast(divisors[n][0]))
		for i := 0; i <= len(row)-lanes; i += lanes {
			store(row, i, load(row, i).Mul(factor))
		}
	}
	archsimd.ClearAVXUpperBits()
}

// exponentials sets output to e to the power of input - largest, and sums each row of that.
// It writes each exponent as n ln 2 + r, with a whole n and a small r. The power is then 2ⁿ times the
// Taylor series of r.
func exponentials(sums []perRow, output, input Matrix, largest []perRow, columns int) {
	const (
		lowest       = -88 // there n is -127, which gives the bits of 0
		mantissaBits = 23
		// Adding this rounds a float32 to a whole number n, and leaves the exponent field of 2ⁿ in its lowest bits.
		roundingBias = 3<<(mantissaBits-1) + 127
	)
	floor, log2e, minusLn2, bias := broadcast(lowest), broadcast(math.Log2E), broadcast(-math.Ln2), broadcast(roundingBias)
	one, c2, c3, c4, c5, c6 := broadcast(1), broadcast(1.0/2), broadcast(1.0/6), broadcast(1.0/24), broadcast(1.0/120), broadcast(1.0/720)
	for row := range sums {
		in, out, offset := input.Row(row, columns), output.Row(row, columns), broadcast(largest[row][0])
		var sum vector // broadcast(0) would make its zero with SSE
		for i := 0; i <= len(in)-lanes; i += lanes {
			x := load(in, i).Sub(offset).Max(floor)
			biased := x.MulAdd(log2e, bias)
			r := biased.Sub(bias).MulAdd(minusLn2, x)
			series := c6.MulAdd(r, c5).MulAdd(r, c4).MulAdd(r, c3).MulAdd(r, c2).MulAdd(r, one).MulAdd(r, one)
			power := series.Mul(biased.AsInt32x8().ShiftAllLeft(mantissaBits).AsFloat32x8())
			store(out, i, power)
			sum = sum.Add(power)
		}
		sum = sum.Add(swapHalves(sum))
		sum = sum.Add(swapPairs(sum))
		sum.Add(swapNeighbours(sum)).GetLo().Store(&sums[row])
	}
	archsimd.ClearAVXUpperBits()
}

func swapHalves(v vector) vector     { return v.Select128FromPair(1, 0, v) }
func swapPairs(v vector) vector      { return v.SelectFromPairGrouped(2, 3, 0, 1, v) }
func swapNeighbours(v vector) vector { return v.SelectFromPairGrouped(1, 0, 3, 2, v) }

func multiplyPanelVectors(c, a Matrix, panel []float32, rows, columns, depth int) {
	var sums [4][panelColumns]float32
	for first := 0; first < rows; first += len(sums) {
		row := func(n int) []float32 { return a.Row(min(first+n, rows-1), depth) } // rows past the end repeat the last
		multiplyFourRows(&sums, row(0), row(1), row(2), row(3), panel)
		for n := range min(len(sums), rows-first) {
			copy(c.Row(first+n, columns), sums[n][:])
		}
	}
}

// multiplyFourRows keeps eight sums, two vectors for each row. With more, the compiler runs out of registers.
func multiplyFourRows(sums *[4][panelColumns]float32, a0, a1, a2, a3, panel []float32) {
	a1, a2, a3 = a1[:len(a0)], a2[:len(a0)], a3[:len(a0)]
	var left0, left1, left2, left3, right0, right1, right2, right3 vector
	for k := 0; k < len(a0) && len(panel) >= panelColumns; k, panel = k+1, panel[panelColumns:] {
		left, right := load(panel, 0), load(panel, lanes)
		x := broadcast(a0[k])
		left0, right0 = x.MulAdd(left, left0), x.MulAdd(right, right0)
		x = broadcast(a1[k])
		left1, right1 = x.MulAdd(left, left1), x.MulAdd(right, right1)
		x = broadcast(a2[k])
		left2, right2 = x.MulAdd(left, left2), x.MulAdd(right, right2)
		x = broadcast(a3[k])
		left3, right3 = x.MulAdd(left, left3), x.MulAdd(right, right3)
	}
	storeRow(&sums[0], left0, right0)
	storeRow(&sums[1], left1, right1)
	storeRow(&sums[2], left2, right2)
	storeRow(&sums[3], left3, right3)
	archsimd.ClearAVXUpperBits()
}

func storeRow(row *[panelColumns]float32, left, right vector) {
	store(row[:], 0, left)
	store(row[:], lanes, right)
}
