package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/pthreadpool/pthreadpool/bench/work"
)

// nnpackCases are those of make bench-nnpack. The layers are from AlexNet, VGG and SqueezeNet.
func nnpackCases(m *work.Maker, threads int) (cases []*benchCase) {
	add := func(name string, layers ...work.Loop) {
		c := &benchCase{name: name, table: otherTable, Job: one(layers), processors: threads, contenders: []string{"serial", "ours", "ours/go", "cpool"}}
		c.Threads = threads
		cases = append(cases, c)
	}
	addBothWays := func(name string, layers ...work.Loop) {
		add(name, layers...)
		layers = slices.Clone(layers)
		for n := range layers {
			layers[n].Precomputed = true
		}
		add(name+", precomputed", layers...)
	}
	for _, l := range []struct{ window, stride, side, inputs, outputs int }{
		{3, 1, 55, 16, 64}, {3, 1, 13, 48, 192}, {3, 1, 56, 128, 256}, {3, 1, 28, 256, 512}, {3, 1, 14, 512, 512},
		{5, 1, 27, 64, 192}, {11, 4, 224, 3, 64}, {1, 1, 55, 96, 16}, {1, 1, 13, 384, 64},
	} {
		addBothWays(fmt.Sprintf("%[1]d × %[1]d, %d to %d on %d²", l.window, l.inputs, l.outputs, l.side),
			m.NNPACKConvolution(m.Image(l.side, l.inputs), l.side, l.inputs, l.outputs, l.window, l.stride))
	}
	add("fully connected, 4096 to 1000", m.NNPACKFullyConnected(m.Image(1, 4096), 4096, 1000))
	add("max-pooling, 64 on 112²", m.NNPACKPooling(m.Image(112, 64), 112, 64))
	add("ReLU, 192 on 13²", m.NNPACKReLU(m.Image(13, 192), 13, 192))

	var network []work.Loop
	input, side, channels := m.Image(64, 3), 64, 3
	for _, outputs := range []int{32, 64, 128} {
		network = append(network, m.NNPACKConvolution(input, side, channels, outputs, 3, 1), m.NNPACKPooling(work.Previous, side, outputs))
		input, side, channels = work.Previous, side/2, outputs
	}
	addBothWays("a network of 7 layers", append(network, m.NNPACKFullyConnected(input, side*side*channels, 100))...)
	return cases
}

func (r results) printNNPACK(w io.Writer) {
	rows := [][]string{{"layer", "serial", "C pool ÷ serial", "handle ÷ serial", "handle ÷ C pool", "the same, Go engine"}}
	for _, c := range r {
		rows = append(rows, []string{c.title(), duration(c.times("serial").median()),
			c.ratios("cpool", "serial").text(2), c.ratios("ours", "serial").text(2),
			c.ratios("ours", "cpool").text(2), c.ratios("ours/go", "cpool").text(2)})
	}
	printTable(w, "Ratios of NNPACK's times, with their 95% intervals. Lower is better. All outputs had the same bits.", rows, true)
}
