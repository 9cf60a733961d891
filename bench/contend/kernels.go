package contend

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/examples/internal/gru"
	"github.com/pthreadpool/pthreadpool/examples/internal/nn"
	"github.com/pthreadpool/pthreadpool/examples/internal/tensor"
)

// GRUSteps is the length of the sequence in one forward pass.
const GRUSteps = 32

// gruPass takes a variant such as 128/section.
func gruPass(variant string, s Setting) (Contender, error) {
	size, how, _ := strings.Cut(variant, "/")
	hidden, err := strconv.Atoi(size)
	if err != nil {
		return Contender{}, err
	}
	layer, err := gru.New(hidden, gru.RandomWeights(hidden))
	if err != nil {
		return Contender{}, err
	}
	var pool *pp.Pool
	var loops gru.Loops = pool
	switch how {
	case "section":
		pool, err = pp.New(pp.WithThreads(s.Threads), pp.WithSpin(0))
		loops = pool
	case "no-section":
		pool, err = pp.New(pp.WithThreads(s.Threads), pp.WithSpin(0))
		loops = withoutSections{pool}
	case "spinning":
		pool, err = pp.New(pp.WithThreads(s.Threads), pp.WithSpin(time.Hour))
		loops = withoutSections{pool}
	case "waitgroup":
		g := &groupLoops{threads: s.Threads}
		g.fanOut, _ = newPeer(how, s.Threads, g.parts.drain)
		g.parts.run = g.runTiles
		loops = g
	}
	inputs, outputs := tensor.Random(5, GRUSteps*hidden, 1), tensor.Aligned(GRUSteps*hidden)
	return Contender{
		Run:   func() { check(layer.Forward(loops, inputs, outputs)) },
		Close: func() { check(pool.Close()) },
	}, err
}

type withoutSections struct{ *pp.Pool }

func (withoutSections) Section(body func()) { body() }

// groupLoops runs the GRU's loops with goroutines and a WaitGroup.
type groupLoops struct {
	threads, length, tile int
	kernel                func(i, size int)
	parts                 parts
	fanOut                peer
}

func (*groupLoops) Section(body func()) { body() }

func (g *groupLoops) Compute1DTiled(length, tile int, kernel func(i, size int), _ ...pp.Flags) {
	g.length, g.tile, g.kernel = length, tile, kernel
	g.parts.cut((length+tile-1)/tile, g.threads)
	g.fanOut(g.threads - 1)
}

func (g *groupLoops) runTiles(first, end int) {
	g.kernel(first*g.tile, min(end*g.tile, g.length)-first*g.tile)
}

// layer is a 3x3 convolution on 13x13 images, or the matrix product that it equals.
type layer struct{ inputs, outputs int }

var layers = map[string]layer{"conv3": {192, 384}, "fire6": {48, 192}}

const side = 13

func (l layer) image() tensor.Shape {
	return tensor.Shape{Batch: 1, Channels: l.inputs, Height: side, Width: side}
}
func (l layer) product() (m, n, k int) { return l.outputs, side * side, 9 * l.inputs }
func (l layer) weights() []float32     { return tensor.Random(1, 9*l.inputs*l.outputs, 0.1) }
func (l layer) bias() []float32        { return tensor.Random(2, l.outputs, 0.1) }

// port takes a variant such as conv3/sgemm/serial.
func port(variant string, s Setting) (Contender, error) {
	words := strings.Split(variant, "/")
	l, kind := layers[words[0]], words[1]
	var pool *pp.Pool
	if words[2] != "serial" {
		var err error
		if pool, err = pp.New(pp.WithThreads(s.Threads)); err != nil {
			return Contender{}, err
		}
	}
	build := goOperator
	if strings.HasPrefix(kind, "xnn-") {
		build = xnnOperator
	}
	run, err := build(kind, l, pool)
	if errors.Is(err, errors.ErrUnsupported) {
		err = fmt.Errorf("%w cgo", ErrLacking)
	}
	return Contender{Run: func() { check(run()) }, Close: func() { check(pool.Close()) }}, err
}

func goOperator(kind string, l layer, pool *pp.Pool) (run func() error, err error) {
	m, n, k := l.product()
	weights, output := l.weights(), tensor.Aligned(m*n)
	if kind == "winograd" {
		convolution, err := nn.NewConvolution(l.image(), l.outputs, 1, weights, l.bias())
		input := tensor.Random(3, l.image().Len(), 1)
		return func() error { return convolution.Run(pool, input, output) }, err
	}
	newProduct := nn.NewSGEMM
	if kind == "c-sgemm" {
		newProduct = nn.NewVectorSGEMM
	}
	product, err := newProduct(m, n, k)
	input := tensor.Random(3, k*n, 1)
	return func() error { return product.Run(pool, weights, input, output) }, err
}
