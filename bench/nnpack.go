package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/pthreadpool/pthreadpool/bench/contend"
	"github.com/pthreadpool/pthreadpool/bench/work"
)

// nnpackCases are those of make bench-nnpack. The layers are from AlexNet, VGG and SqueezeNet.
func nnpackCases(m *work.Maker, threads int) (cases []*benchCase) {
	add := func(name string, layers ...work.Loop) {
		c := &benchCase{name: name, table: otherTable, Job: one(layers), processors: threads, contenders: []string{"serial", "ours", "ours/go", "cpool"}}
		c.Threads, c.SameBits = threads, true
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
	return append(cases, portCases(m, threads)...)
}

// portCases compare the Go ports in examples/nnpack with NNPACK.
func portCases(m *work.Maker, threads int) (cases []*benchCase) {
	add := func(name string, layer work.Loop, further ...string) {
		job := contend.Job{Requests: [][]work.Loop{{layer}}, Threads: threads}
		contenders := append([]string{"cpool", "port/scalar", "port/vector"}, further...)
		cases = append(cases, &benchCase{name: "port: " + name, table: portTable, Job: job, processors: threads, contenders: contenders})
	}
	add("ReLU, 64 on 112²", m.NNPACKReLU(m.Image(112, 64), 112, 64))
	add("softmax, 128 × 1000", m.NNPACKSoftmax(128, 1000))
	add("softmax, 1024 × 32", m.NNPACKSoftmax(1024, 32))
	add("max-pooling, 64 on 112²", m.NNPACKPooling(m.Image(112, 64), 112, 64))
	add("fully connected, 64 × 512 × 1008", m.NNPACKProduct(64, 512, 1008), "port/c")
	return cases
}

func (r results) printNNPACK(w io.Writer) {
	rows := [][]string{{"layer", "serial", "C pool ÷ serial", "handle ÷ serial", "handle ÷ C pool", "the same, Go engine"}}
	for _, c := range r.in(otherTable) {
		rows = append(rows, []string{c.title(), duration(c.times("serial").median()),
			c.ratios("cpool", "serial").text(2), c.ratios("ours", "serial").text(2),
			c.ratios("ours", "cpool").text(2), c.ratios("ours/go", "cpool").text(2)})
	}
	printTable(w, "Ratios of NNPACK's times, with their 95% intervals. Lower is better. All outputs had the same bits.", rows, true)

	rows = [][]string{{"layer", "NNPACK", "scalar Go", "archsimd", "a cgo call for each tile"}}
	for _, c := range r.in(portTable) {
		rows = append(rows, []string{c.title(), duration(c.times("cpool").median()),
			c.ratios("port/scalar", "cpool").text(2), c.ratios("port/vector", "cpool").text(2), c.ratios("port/c", "cpool").text(2)})
	}
	printTable(w, "The time of the Go ports ÷ that of NNPACK on the C pool.", rows, true)
}
