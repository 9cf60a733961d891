package main

import (
	"errors"
	"flag"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool/bench/contend"
	"github.com/pthreadpool/pthreadpool/bench/work"
)

// TestMain lets the test binary serve as a contender's process, as the benchmark's own binary does.
func TestMain(m *testing.M) {
	flag.Parse()
	if *childFlag != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

var made = sync.OnceValues(func() (*work.Maker, []*benchCase) {
	maker := work.NewMaker()
	return maker, allCases(maker, 2, "c-fork")
})

var shared = sync.OnceValues(func() (*os.File, error) {
	maker, _ := made()
	return maker.Share()
})

func named(name string) benchCase {
	_, cases := made()
	return *cases[slices.IndexFunc(cases, func(c *benchCase) bool { return c.name == name })]
}

func constantsFile(tb testing.TB) *os.File {
	file, err := shared()
	require.NoError(tb, err)
	return file
}

func quickMeter(tb testing.TB) *meter {
	return &meter{length: 100 * us, constants: constantsFile(tb), lacking: map[string][]string{}}
}

// eachGoContender calls use for each contender of the case. It skips the C programs, and contenders
// that this machine cannot run.
func eachGoContender(tb testing.TB, c *benchCase, use func(name string, contender contend.Contender)) {
	constants, err := work.Map(constantsFile(tb))
	require.NoError(tb, err)
	for _, name := range slices.DeleteFunc(slices.Clone(c.contenders), func(name string) bool { return strings.HasPrefix(name, "c-") }) {
		contender, err := contend.New(name, c.Job, constants)
		if errors.Is(err, contend.ErrLacking) {
			tb.Log(c.name, name, err)
			continue
		}
		require.NoError(tb, err)
		use(name, contender)
		contender.Close()
	}
}

// Benchmark runs the Go contenders on the cases whose loops run back to back and undisturbed. Its
// names suit "benchstat -col /contender".
func Benchmark(b *testing.B) {
	plain := strings.NewReplacer("/", "-", " ", "_", ",", "", ":", "", "×", "x", "µ", "u")
	_, cases := made()
	for _, c := range cases {
		if c.idle > 0 || c.Beside != 0 || c.Measure > meanTime || c.Threads != c.processors {
			continue
		}
		b.Run("case="+plain.Replace(c.name), func(b *testing.B) {
			eachGoContender(b, c, func(name string, contender contend.Contender) {
				b.Run("contender="+plain.Replace(name), func(b *testing.B) {
					b.ReportAllocs()
					for b.Loop() {
						contender.Run()
					}
				})
			})
		})
	}
}

// requireSerialWork compares each Go contender's output with the first one's.
func requireSerialWork(t *testing.T, c *benchCase) {
	var outputs []contend.Output
	eachGoContender(t, c, func(name string, contender contend.Contender) {
		outputs = append(outputs, contender.Check())
		require.NotZero(t, outputs[0])
		require.True(t, outputs[0].Equals(outputs[len(outputs)-1]), "%s in %s: %v", name, c.name, outputs)
	})
}

func TestEveryGoContenderDoesTheSerialWork(t *testing.T) {
	for _, name := range []string{"decoder in cache", "replay squeezenet", "half-ported, 100 µs layers", "uneven tiles", "nested loops",
		"half-ported, 16 µs layers", "8 callers of a small MobileNet", "many callers", "quicksort of 100,000", "Section: decoder in cache",
		"8 heavy of 200", "Go and C in turn, 100 µs each"} {
		c := named(name)
		c.contenders = append([]string{"serial"}, c.contenders...)
		requireSerialWork(t, &c)
	}
}

func TestEveryContenderMultipliesByColumns(t *testing.T) {
	c := named("int8 product by columns")
	product := c.Requests[0][0]
	product.Depth = 16 // only the first rows, to keep the test short
	c.Requests = [][]work.Loop{{product}}
	requireSerialWork(t, &c)
}

func TestAProcessWithOtherOutputFailsTheRun(t *testing.T) {
	for _, names := range [][2]string{{"decoder in cache", "convolution"}, {"uneven tiles", "8 heavy of 200"}} {
		var processes []*process
		for _, name := range []string{names[0], names[0], names[1]} {
			c := named(name)
			p, err := startProcess("ours", &c, constantsFile(t))
			require.NoError(t, err)
			t.Cleanup(p.end)
			processes = append(processes, p)
		}
		require.NoError(t, checkOutputs(processes[:2]))
		require.ErrorContains(t, checkOutputs(processes), "ours computed")
	}
}

func TestEachMeasureGivesAReadingForEachRound(t *testing.T) {
	for _, name := range []string{"decoder, 300 µs after idle", "decoder in cache, beside allocation",
		"service, 2 clients", "beside a busy program", "two processes at once", "15 µs each millisecond",
		"a timer's delay beside 1 of 2 threads calling", "an echo beside 1 of 2 threads calling", "a read's delay beside 1 of 2 threads calling"} {
		c, m := named(name), quickMeter(t)
		c.contenders = []string{"serial", "ours", "c-fork"}
		require.NoError(t, m.measure(&c, 4))
		require.Len(t, c.ratios("ours", "serial"), 4)
		assert.Positive(t, slices.Min(c.p99s("ours")))
		assert.Contains(t, m.lacking["lacking its library, which make deps unpacks"], "c-fork")
	}
}
