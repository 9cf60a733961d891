package main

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

const (
	tableSize    = 2048
	stepsPerUnit = 32
)

// sigmoidTable has the function's values from -32 to 32.
var sigmoidTable = func() (table [tableSize]float32) {
	for i := range table {
		table[i] = float32(1 / (1 + math.Exp(-float64(i-tableSize/2)/stepsPerUnit)))
	}
	return table
}()

// sigmoid replaces each x with 1/(1+e⁻ˣ), to within 2e-7. It takes the nearest
// tabled value s and two terms of Taylor's series, whose derivatives are
// polynomials in s.
func sigmoid(values []float32) {
	const (
		saturated = 30                  // beyond it the result is within 1e-13 of 0 or 1
		rounder   = 3<<22 + tableSize/2 // adding it leaves the nearest index in the low bits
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
