package gru

import "math"

// activate computes the next state from the two products. It is the serial part
// of a step. Each pass has independent iterations, which the CPU overlaps.
func activate(next, state, fromInput, fromState []float32) {
	hidden := len(next)
	// Writing to the products would take their cache lines from the workers, so
	// the gates go through the stack.
	var reset, update, candidate [64]float32
	for first := 0; first < hidden; first += len(reset) {
		n := min(len(reset), hidden-first)
		x, h := fromInput[first:], fromState[first:]
		for i := range n {
			reset[i], update[i] = x[i]+h[i], x[hidden+i]+h[hidden+i]
		}
		sigmoid(reset[:n])
		sigmoid(update[:n])
		for i := range n {
			candidate[i] = 2 * (x[2*hidden+i] + reset[i]*h[2*hidden+i])
		}
		sigmoid(candidate[:n])
		for i := range n {
			tanh := 2*candidate[i] - 1
			next[first+i] = tanh + update[i]*(state[first+i]-tanh)
		}
	}
}

// sigmoid replaces each x with 1/(1+e⁻ˣ), to within 2e-7. It splits e⁻ˣ into
// 2ⁿ·eʳ with |r| ≤ ln(2)/2, where a short Taylor series is enough.
func sigmoid(values []float32) {
	const (
		saturated = 30      // beyond it the result is within 1e-13 of 0 or 1
		rounder   = 3 << 22 // adding it leaves the nearest integer in the low bits
	)
	for i, x := range values {
		if x > saturated {
			x = saturated
		} else if x < -saturated {
			x = -saturated
		}
		rounded := float32(rounder - x*math.Log2E)
		r := (rounder-rounded)*math.Ln2 - x
		square := r * r
		series := 1 + r + square*(1.0/2+r*(1.0/6)+square*(1.0/24+r*(1.0/120)+square*(1.0/720)))
		power := math.Float32frombits((math.Float32bits(rounded) + 127) << 23)
		values[i] = 1 / (1 + power*series)
	}
}
