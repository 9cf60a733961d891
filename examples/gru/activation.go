package main

import "math"

// activate computes the next state from the two matrix-vector products. It is the serial part of a
// step. The work is split into several short loops with independent iterations, so that the CPU can
// overlap those iterations.
func activate(next, state, fromInput, fromState []float32) {
	hidden := len(next)
	// The gates are computed in arrays on the stack. Computing them in place, in fromInput and
	// fromState, would take those cache lines away from the workers that write them in every step.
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
			tanh := 2*candidate[i] - 1 // tanh(x) = 2·sigmoid(2x) - 1
			next[first+i] = tanh + update[i]*(state[first+i]-tanh)
		}
	}
}

const (
	tableSize    = 2048
	stepsPerUnit = 32
)

// sigmoidTable holds the sigmoid of x, for x from -32 to 32 in steps of 1/stepsPerUnit.
var sigmoidTable = func() (table [tableSize]float32) {
	for i := range table {
		table[i] = float32(1 / (1 + math.Exp(-float64(i-tableSize/2)/stepsPerUnit)))
	}
	return table
}()

// sigmoid replaces each x with 1/(1+e⁻ˣ), to within 2e-7. It looks up the nearest value s in the
// table, and corrects it with a second-order Taylor expansion. That is cheap because the sigmoid's
// derivatives are polynomials in s.
func sigmoid(values []float32) {
	const (
		// Beyond ±saturated, the result is within 1e-13 of 0 or 1.
		saturated = 30
		// A float32 of this size has no fraction bits. So adding rounder rounds to an integer, and
		// leaves the index of the nearest table entry in the low bits of the sum.
		rounder = 3<<22 + tableSize/2
	)
	for i, x := range values {
		if x > saturated {
			x = saturated
		} else if x < -saturated {
			x = -saturated
		}
		rounded := x*stepsPerUnit + rounder
		s, offset := sigmoidTable[math.Float32bits(rounded)%tableSize], x-(rounded-rounder)/stepsPerUnit
		values[i] = s + offset*s*(1-s)*(1+offset*(0.5-s))
	}
}
