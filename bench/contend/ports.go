package contend

import (
	"errors"
	"fmt"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/bench/work"
	ported "github.com/pthreadpool/pthreadpool/examples/nnpack/operators"
)

var hasVectors = ported.UseVectors

// port runs the Go ports of NNPACK's layers, from examples/nnpack.
func port(name nameParts, threads int, kernels []work.Kernels) (runner, error) {
	ported.UseVectors = name.has("vector")
	if ported.UseVectors && !hasVectors {
		return runner{}, fmt.Errorf("%w Go 1.26's GOEXPERIMENT=simd, or AVX2", ErrLacking)
	}
	layers := map[*work.Kernels]portedLayer{}
	for n := range kernels {
		var err error
		layers[&kernels[n]], err = newPortedLayer(&kernels[n], name)
		if err != nil {
			return runner{}, err
		}
	}
	pool, err := pp.New(pp.WithThreads(threads))
	return runner{close: func() { check(pool.Close()) }, prepare: each(func(k *work.Kernels) { check(layers[k](pool)) })}, err
}

type portedLayer func(*pp.Pool) error

func newPortedLayer(k *work.Kernels, name nameParts) (portedLayer, error) {
	switch k.Shape {
	case work.NNPACKReLU:
		layer, err := ported.NewReLU(len(k.Out))
		return func(pool *pp.Pool) error { return layer.Run(pool, k.In[:len(k.Out)], k.Out) }, err
	case work.NNPACKSoftmax:
		layer, err := ported.NewSoftmax(k.RangeI, k.RangeJ)
		return func(pool *pp.Pool) error { return layer.Run(pool, k.In[:len(k.Out)], k.Out) }, err
	case work.NNPACKPooling:
		in := ported.Shape{Batch: 1, Channels: k.RangeJ, Height: k.RangeI, Width: k.RangeI}
		layer, err := ported.NewMaxPooling(in, ported.Window{Size: 2, Stride: 2})
		return func(pool *pp.Pool) error { return layer.Run(pool, k.In[:in.Len()], k.Out) }, err
	case work.NNPACKProduct:
		newSGEMM := ported.NewSGEMM
		if name.has("c") {
			newSGEMM = ported.NewSGEMMWithC
		}
		layer, err := newSGEMM(k.RangeI, k.RangeJ, k.Depth)
		// The port takes the weights transposed. Like NNPACK, it packs them in every call.
		weights := make([]float32, k.Depth*k.RangeJ)
		for i := range weights {
			weights[i] = k.Matrix[i%k.RangeJ*k.Depth+i/k.RangeJ]
		}
		return func(pool *pp.Pool) error { return layer.Run(pool, k.In[:k.RangeI*k.Depth], weights, k.Out) }, err
	}
	return nil, errors.New("the layer has no port")
}
