package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/pthreadpool/pthreadpool/bench/contend"
	"github.com/pthreadpool/pthreadpool/bench/work"
)

// benchCase is one piece of work and the contenders that run it. It makes one row of a table. The
// first contender is the baseline. The exported fields are sent to each contender's process.
type benchCase struct {
	name       string
	table      table
	contenders []string
	contend.Job
	Measure    measure
	Beside     neighbour
	TimeSender string // for readDelay, the address of sendTimes

	processors       int           // GOMAXPROCS
	idle             time.Duration // how long to sleep before each sample
	alsoP99, alsoCPU bool          // the case has a further row in loadedTable
	skipIfCrowded    bool          // skip it while other programs use the CPUs; spinning peers would take minutes

	readings map[string][]reading // by contender, then by round
	// Some rounds ran while other programs were using the CPUs. The intervals may not show that,
	// since it slows all contenders alike.
	crowded   bool
	skipped   bool          // the latest rounds were not run, because other programs had the CPUs
	roundTime time.Duration // the mean length of the latest rounds, including the start of their processes
	extraTime time.Duration // spent on the case because its row was unclear
}

type table int

const (
	peerTable    table = iota // compares every peer, side by side
	summaryTable              // the same, and also shown by make bench
	loadedTable               // make bench's second table
	scalingTable              // shows this library on several thread counts
	portTable                 // the second table of make bench-nnpack
	otherTable                // has a line for each contender
)

type measure int

const (
	medianTime measure = iota
	meanTime           // for cases in which interruptions must count
	restingCPU
	requestsServed // by an HTTP server, with a client for each request of the job
	timerDelay     // of a timer, while each request of the job runs back to back
	echoDelay      // of an echo within the process, likewise
	readDelay      // of a message from another process, likewise
)

// neighbour is other work that runs while a contender is measured.
type neighbour int

const (
	allocating    neighbour = iota + 1 // a goroutine of the contender's process
	busyProgram                        // another process, which keeps half of the CPUs busy
	secondProcess                      // another process of the same contender
)

const (
	us    = time.Microsecond
	pause = 2 * time.Millisecond
)

func bothForms(kinds ...string) (names []string) {
	for _, kind := range kinds {
		names = append(names, kind+"/static", kind+"/dynamic")
	}
	return names
}

func one(loops []work.Loop) contend.Job { return contend.Job{Requests: [][]work.Loop{loops}} }

func many(n int, overlap contend.Overlap, loops []work.Loop) contend.Job {
	return contend.Job{Requests: slices.Repeat([][]work.Loop{loops}, n), Overlap: overlap}
}

// allCases returns every case. newestC is the name of the contender that uses the newest C library.
func allCases(m *work.Maker, threads int, newestC string) []*benchCase {
	var (
		ours     = []string{"serial", "ours", "ours/go"}
		goPeers  = bothForms("waitgroup", "channel", "spinpark")
		inGo     = slices.Concat(ours, goPeers)
		runtimes = append(bothForms("c-openmp", "c-tbb"), "c-serial", "fixed")
		tiles    = slices.Concat(inGo, runtimes, []string{"c-bookworm", newestC})
		split    = []string{"ours/split", "ours/go/split"}
		cuts     = append([]string{"ours/dynamic", "ours/go/dynamic"}, split...)
		products = slices.Concat(ours, cuts, goPeers, runtimes, bothForms("c-bookworm", newestC))
		replays  = slices.Concat(tiles, []string{"ours/legacy", "ours/for", "ours/go/for", "ours/handle", "ours/go/handle",
			"ours/recorded", "ours/go/recorded", "ours/handle/recorded", "ours/go/handle/recorded",
			"ours/handle/alternate", "ours/lend/alternate"})
		halfPorted = slices.Concat(ours, goPeers, []string{"waitgroup/dynamic/serial-c", "spinpark/dynamic/serial-c", "cpool", "ours/lend"})
		inXNNPACK  = slices.Concat(ours, []string{"cpool", "ours/lend"})
		disturbed  = slices.Concat(ours, cuts, goPeers, []string{"fixed"})
		strips     = slices.Concat(ours, split, []string{"waitgroup/static", "channel/static", "spinpark/static", "fixed"})
		heavy      = slices.Concat(ours, []string{"ours/handle", "ours/go/handle", "ours/handle/spare", newestC})
		handles    = []string{"ours/handle/context", "ours/go/handle/context",
			"ours/concurrent", "ours/go/concurrent", "ours/concurrent/context", "ours/go/concurrent/context"}

		small       = m.Decoder(192, 192, 512, 192)
		large       = m.Decoder(1024, 1024, 1024, 2816, 1024, 1024, 1024, 2816, 1024, 1024, 1024, 2816, 1024)
		convolution = m.Convolution(28, 32, 128)
		tiny        = m.Uniform(16, us)
		medium      = m.Uniform(16, 10*us)
	)
	cases := []*benchCase{
		{name: "decoder in cache", Job: one(small), contenders: products},
		{name: "decoder beyond cache", Job: one(large), contenders: products},
		{name: "decoder, 300 µs after idle", Job: one(m.Lasting(300*us, small)), idle: pause, contenders: products},
		{name: "convolution", Job: one(convolution), contenders: tiles},
		{name: "replay squeezenet", Job: one(m.Replay("squeezenet")), contenders: slices.Concat(replays, handles)},
		{name: "replay alexnet", Job: one(m.Replay("alexnet")), contenders: replays},
		{name: "replay vgg-a", Job: one(m.Replay("vgg-a")), contenders: replays},
		{name: "MobileNet in XNNPACK", Job: one(work.AllInXNNPACK(m.MobileNet(224, 2))), contenders: inXNNPACK},
		{name: "half-ported MobileNet", Job: one(m.MobileNet(256, 2)), contenders: halfPorted},
		{name: "half-ported, 100 µs layers", Job: one(m.MobileNet(128, 1)), contenders: halfPorted},
		{name: "uneven tiles", Job: one(m.Skewed(1032, 261, 293, 10*us)), contenders: tiles},
		{name: "nested loops", Job: many(threads+1, contend.Nested, slices.Repeat(m.Convolution(12, 48, 192), 2)), contenders: tiles},
		{name: "many callers", Job: many(4*threads, contend.Callers, m.Lasting(2000*us, small)), Measure: meanTime,
			contenders: append(slices.Clone(inGo), "cpool")},
	}
	for _, c := range cases {
		c.table = summaryTable
	}
	cases = append(cases, []*benchCase{
		{name: "half-ported, 16 µs layers", Job: one(m.Blocks(8, 28, 32)), contenders: halfPorted},
		{name: "8 callers of a small MobileNet", Job: many(8, contend.Callers, work.AllInXNNPACK(m.MobileNet(128, 1))), Measure: meanTime, contenders: inXNNPACK},
		{name: "one tiny loop, 16 × 1 µs", Job: one(tiny), contenders: append(slices.Clone(tiles), "ours/legacy")},
		{name: "decoder in cache, beside allocation", Job: one(small), Beside: allocating, Measure: meanTime, contenders: disturbed},
		{name: "one 300 µs loop after idle", Job: one(m.Uniform(64, 300*us/64)), idle: pause, contenders: tiles},
		{name: "three strips after idle", Job: one(m.Uniform(3, 100*us)), idle: pause, contenders: slices.Concat(ours, split)},
		{name: "int8 product by columns", Job: one(m.Columns(4096, 16384)), contenders: strips},
		{name: "8 heavy of 200", Job: one(m.Moving(200, 8, 100*us, 0, 37, 70, 100, 151, 192)), contenders: heavy},
		{name: "64 heavy of 100,000", Job: one(m.Moving(100_000, 64, 20*us, 0, 18_500, 35_000, 50_000, 75_500, 99_936)), contenders: heavy},
		{name: "slow tiles, 16 × 100 µs", Job: one(m.Uniform(16, 100*us)), contenders: heavy},
		{name: "100,000 empty items", Job: one(m.Empty(100_000)), contenders: tiles},
		{name: "2 empty items", Job: one(m.Empty(2)), contenders: tiles},
		{name: "16 × 100 ns", Job: one(m.Uniform(16, 100)), contenders: tiles},
		{name: "16 × 10 µs, 4 threads a core", Job: contend.Job{Requests: one(medium).Requests, Threads: 4 * threads}, contenders: inGo},
		{name: "16 × 10 µs, GOMAXPROCS=1", Job: one(medium), processors: 1, contenders: inGo},

		{name: "Go and C in turn, 100 µs each", table: otherTable, Job: one(slices.Repeat(m.Uniform(20*threads, 5*us), 2)), Measure: meanTime,
			contenders: []string{"serial", "cpool", "ours/handle/alternate", "ours/go/handle/alternate", "ours/lend/alternate"}},
		{name: "Section: decoder in cache", table: otherTable, Job: one(m.Lasting(1000*us, small)),
			contenders: []string{"serial", "ours", "ours/no-spin", "ours/no-spin/section"}},
		{name: "quicksort of 100,000", table: otherTable, Job: contend.Job{Sort: 100_000}, contenders: append(slices.Clone(ours), "waitgroup")},
		{name: "CPU in 150 ms of rest", table: otherTable, Job: one(slices.Repeat(tiny, 2)), Measure: restingCPU, contenders: []string{
			"ours", "ours/go", "ours/lend/alternate", "spinpark/static",
			"fixed", "c-bookworm", newestC, "c-openmp/static", "c-tbb/dynamic"}},
	}...)
	cases = append(cases, loadedCases(m, threads)...)
	if threads > 2 {
		for _, c := range []*benchCase{cases[0], cases[1], cases[3], cases[5]} {
			cases = append(cases, &benchCase{name: "scaling: " + c.name, table: scalingTable, Job: c.Job, contenders: scaling(threads)})
		}
	}
	for _, c := range cases {
		c.Threads, c.processors = cmp.Or(c.Threads, threads), cmp.Or(c.processors, threads)
	}
	return cases
}

// scaling returns the contenders of a scaling case: serial code, and this library on up to 5 thread
// counts, each about twice the one before.
func scaling(threads int) (contenders []string) {
	for ; threads >= 2 && len(contenders) < 5; threads = (threads + 1) / 2 {
		contenders = slices.Insert(contenders, 0, fmt.Sprint("ours/", threads))
	}
	return slices.Insert(contenders, 0, "serial")
}
