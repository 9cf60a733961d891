package main

import "github.com/pthreadpool/pthreadpool"

// tileRows is a multiple of 16, the number of float32 values in a cache line. So no two threads
// write to the same cache line of the result.
const tileRows = 48

// product is a parallel matrix-vector product: y = weights·x + bias.
type product struct {
	weights, bias, x, y []float32
	kernel              func(first, rows int)
}

func newProduct(weights, bias []float32) *product {
	// A slice from Scratch starts on a cache line, which one from make might not.
	aligned := pthreadpool.Scratch[float32](nil, len(bias))[0]
	p := &product{weights: weights, bias: bias, y: aligned}
	p.kernel = p.multiplyRows // made once, because making a method value for each loop would allocate
	return p
}

func (p *product) multiply(loops Loops, x []float32) []float32 {
	p.x = x
	loops.Compute1DTiled(len(p.y), tileRows, p.kernel)
	return p.y
}

// multiplyRows computes one tile of the result. It sums four rows at once, because in a single sum
// each addition would have to wait for the previous one. If fewer than four rows are left, it
// computes the last row more than once.
func (p *product) multiplyRows(first, rows int) {
	x, last := p.x, first+rows-1
	for r0 := first; r0 <= last; r0 += 4 {
		r1, r2, r3 := min(r0+1, last), min(r0+2, last), min(r0+3, last)
		s0, s1, s2, s3 := dot4(x, p.weights[r0*len(x):], p.weights[r1*len(x):], p.weights[r2*len(x):], p.weights[r3*len(x):])
		p.y[r0], p.y[r1], p.y[r2], p.y[r3] = s0+p.bias[r0], s1+p.bias[r1], s2+p.bias[r2], s3+p.bias[r3]
	}
}

func dot4(x, w0, w1, w2, w3 []float32) (s0, s1, s2, s3 float32) {
	w0, w1, w2, w3 = w0[:len(x)], w1[:len(x)], w2[:len(x)], w3[:len(x)] // removes the loop's bounds checks
	for k, value := range x {
		s0 += w0[k] * value
		s1 += w1[k] * value
		s2 += w2[k] * value
		s3 += w3[k] * value
	}
	return s0, s1, s2, s3
}
