package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/pthreadpool/pthreadpool/examples/bench/work"
)

// benchCase is one row of a table. Its first contender is the baseline.
type benchCase struct {
	name       string
	table      table
	loops      []work.Loop
	contenders []string

	threads, processors int
	idle                time.Duration // before each run
	busy                int           // goroutines that compute meanwhile
	callers             int           // of a service
	tail                bool          // compare p99, of single runs
	close               bool          // the best contenders differ by less than the noise, so it has more rounds
	rest                bool          // measure the CPU time after the loops
	length              time.Duration // of the serial loop, for the plot

	readings map[string][]reading // by contender, then by round
}

type table int

const (
	peerTable  table = iota // every contender side by side
	sweepTable              // the same, for the plot
	smallTable              // only against serial code
	otherTable              // a line for each contender
)

func bothForms(kinds ...string) (names []string) {
	for _, kind := range kinds {
		names = append(names, kind+"/static", kind+"/dynamic")
	}
	return names
}

var (
	oursAll  = []string{"serial", "ours", "ours/legacy", "ours/go"}
	goPeers  = bothForms("waitgroup", "errgroup", "conc", "channel", "spinpark")
	cPeers   = slices.Concat([]string{"c-serial", "c-bookworm", "c-fork"}, bothForms("c-openmp", "c-tbb"))
	everyone = slices.Concat(oursAll, []string{"crossing"}, goPeers, cPeers)
	plotted  = slices.Concat([]string{"serial", "ours"}, bothForms("waitgroup", "spinpark"), cPeers)
	served   = append(slices.Clone(oursAll), "ours/alone")
	networks = []string{"squeezenet", "alexnet", "vgg-a"}
)

const us = time.Microsecond

func allCases(m work.Maker, cpus int) []*benchCase {
	cases := slices.Concat(peerCases(m), crowdedCases(m), sweepCases(m, cpus), featureCases(m), kernelCases())
	for _, c := range cases {
		if c.threads == 0 {
			c.threads = 2
		}
		if c.processors == 0 {
			c.processors = c.threads
		}
	}
	return cases
}

func peerCases(m work.Maker) (cases []*benchCase) {
	for _, network := range networks {
		cases = append(cases, &benchCase{name: "replay " + network, loops: m.Replay(network), close: network != "vgg-a"})
	}
	cases = append(cases, []*benchCase{
		{name: "2 empty items", loops: m.Empty(2)},
		{name: "100,000 empty items", loops: m.Empty(100_000)},
		{name: "16 × 100 ns", loops: m.Uniform(16, 100)},
		{name: "16 × 1 µs", loops: m.Uniform(16, us)},
		{name: "p99 of 16 × 625 ns", loops: m.Uniform(16, 625), tail: true},
		{name: "16 × 1 µs after 2 ms idle", loops: m.Uniform(16, us), idle: 2000 * us},
		{name: "64 × 31 µs after 2 ms idle", loops: m.Uniform(64, 31250), idle: 2000 * us},
		{name: "32 heavy of 1,032, start", loops: m.Skewed(1032, 0, 32, 10*us)},
		{name: "32 heavy of 1,032, middle", loops: m.Skewed(1032, 500, 532, 10*us)},
		{name: "32 heavy of 1,032, end", loops: m.Skewed(1032, 1000, 1032, 10*us)},
	}...)
	for _, c := range cases {
		c.contenders = everyone
	}
	return cases
}

// crowdedCases are about Go's scheduler, so they have no peers in C.
func crowdedCases(m work.Maker) []*benchCase {
	contenders, loops := slices.Concat(oursAll, goPeers), m.Uniform(16, 10*us)
	return []*benchCase{
		{name: "16 × 10 µs, 4 busy goroutines", loops: loops, contenders: contenders, busy: 4},
		{name: "16 × 10 µs, 8 threads", loops: loops, contenders: contenders, threads: 8, processors: 2},
		{name: "16 × 10 µs, GOMAXPROCS=1", loops: loops, contenders: contenders, processors: 1},
	}
}

func sweepCases(m work.Maker, cpus int) (cases []*benchCase) {
	for threads := 2; threads < cpus; {
		threads = min(threads*4, cpus)
		cases = append(cases, &benchCase{
			name: fmt.Sprintf("replay alexnet, %d threads", threads), loops: m.Replay("alexnet"), contenders: everyone, threads: threads,
		})
	}
	for _, length := range []time.Duration{200, 500, us, 2 * us, 5 * us, 20 * us, 100 * us, 1000 * us} {
		cases = append(cases, &benchCase{
			name: fmt.Sprint("16 items in ", length), table: sweepTable, loops: m.Uniform(16, length/16), contenders: plotted, length: length,
		})
	}
	small := func(name string, loops []work.Loop) {
		cases = append(cases, &benchCase{name: name, table: smallTable, loops: loops, contenders: oursAll[:2]})
	}
	for _, items := range []int{1, 8, 64, 256, 1024} {
		small(fmt.Sprint(items, " empty"), m.Empty(items))
	}
	for _, each := range []time.Duration{50, 150, 300, 600} {
		small(fmt.Sprint("2 × ", each), m.Uniform(2, each))
	}
	return cases
}

func featureCases(m work.Maker) (cases []*benchCase) {
	squeezenet := m.Replay("squeezenet")
	cases = []*benchCase{
		{name: "a cache line there and back", contenders: []string{"round-trip"}},
		{name: "one thread: replay squeezenet", loops: squeezenet, contenders: []string{"serial", "ours/alone", "c-serial"}},
		{name: "For: replay squeezenet", loops: squeezenet, contenders: []string{"ours", "ours/for"}},
		{name: "For: replay alexnet", loops: m.Replay("alexnet"), contenders: []string{"ours", "ours/for"}},
		{name: "pools in turn: a replay each", loops: squeezenet, contenders: []string{"turns/one", "turns/three"}},
		{name: "pools in turn: a 16 × 10 µs loop each", loops: m.Uniform(16, 10*us), contenders: []string{"turns/one", "turns/three"}},
		{name: "Go and lent C in turn", loops: m.Uniform(16, us), contenders: []string{"alternate/c", "alternate/lend"}},
		{name: "service, 2 callers", loops: squeezenet, contenders: served, callers: 2},
		{name: "service, 16 callers", loops: squeezenet, contenders: served, callers: 16},
		{name: "CPU in 150 ms of rest", loops: m.Uniform(16, us), rest: true, contenders: []string{
			"ours", "ours/go", "alternate/lend", "spinpark/static", "c-bookworm", "c-fork", "c-openmp/static", "c-tbb/dynamic",
		}},
	}
	for _, c := range cases {
		c.table = otherTable
	}
	return cases
}

func kernelCases() (cases []*benchCase) {
	add := func(name, prefix string, variants ...string) {
		c := &benchCase{name: name, table: otherTable}
		for _, variant := range variants {
			c.contenders = append(c.contenders, prefix+"/"+variant)
		}
		cases = append(cases, c)
	}
	for _, hidden := range []string{"64", "128", "256"} {
		add("GRU "+hidden, "gru/"+hidden, "serial", "section", "spinning", "no-section", "waitgroup")
	}
	for _, layer := range []string{"conv3", "fire6"} {
		for _, kind := range []string{"sgemm", "c-sgemm", "xnn-sgemm", "winograd", "xnn-convolution"} {
			add(layer+" "+kind, "port/"+layer+"/"+kind, "serial", "pool")
		}
	}
	return cases
}
