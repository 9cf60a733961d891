package main

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool/examples/bench/contend"
	"github.com/pthreadpool/pthreadpool/examples/bench/work"
)

func start(tb testing.TB, name string, setting contend.Setting) contend.Contender {
	c, err := contend.New(name, setting)
	if errors.Is(err, contend.ErrLacking) {
		tb.Skip(err)
	}
	require.NoError(tb, err)
	tb.Cleanup(c.Close)
	return c
}

// Benchmark has the back-to-back cases of the Go contenders, named for
// benchstat -col /contender.
func Benchmark(b *testing.B) {
	plain := strings.NewReplacer("/", "-", " ", "_", ",", "", ":", "", "×", "x", "µ", "u")
	for _, c := range allCases(work.Maker{StepNanoseconds: work.Step()}, 2) {
		if c.idle > 0 || c.busy > 0 || c.callers > 0 || c.rest || c.tail || c.threads != c.processors {
			continue
		}
		for _, name := range c.contenders {
			if strings.HasPrefix(name, "c-") {
				continue
			}
			b.Run("case="+plain.Replace(c.name)+"/contender="+plain.Replace(name), func(b *testing.B) {
				contender := start(b, name, contend.Setting{Loops: c.loops, Threads: c.threads})
				b.ReportAllocs()
				for b.Loop() {
					contender.Run()
				}
			})
		}
	}
}

func TestEveryGoContenderDoesTheSerialWork(t *testing.T) {
	m := work.Maker{StepNanoseconds: 100}
	replay := slices.Concat(m.Replay("squeezenet"), m.Replay("vgg-a")[:13]) // as far as a 2d loop
	for _, name := range slices.Concat(oursAll[1:], goPeers, []string{"crossing", "ours/for"}) {
		t.Run(name, func(t *testing.T) {
			setting := contend.Setting{Loops: replay, Threads: 3}
			if name != "ours/for" {
				setting.Loops = slices.Concat(replay, m.Skewed(100, 10, 20, us), m.Empty(5))
			}
			want := checksumOf(start(t, "serial", setting))
			require.NotZero(t, want)
			assert.Equal(t, want, checksumOf(start(t, name, setting)))
		})
	}
}

func TestReplaysHaveTheRecordedLoops(t *testing.T) {
	for network, want := range map[string][2]int{"squeezenet": {64, 11566}, "alexnet": {78, 74519}, "vgg-a": {148, 253294}} {
		loops, tiles := work.Maker{StepNanoseconds: 1}.Replay(network), 0
		for _, l := range loops {
			tiles += l.Tiles()
		}
		assert.Equal(t, want, [2]int{len(loops), tiles})
	}
}

func TestRatiosAreTakenRoundByRoundFromThePeersBetterForm(t *testing.T) {
	rounds := func(a, b, c float64) []reading { return []reading{{median: a}, {median: b}, {median: c}} }
	c := benchCase{readings: map[string][]reading{
		"serial": rounds(100, 400, 100), "ours": rounds(50, 200, 200),
		"conc/static": rounds(100, 400, 100), "conc/dynamic": rounds(25, 100, 25),
	}}
	assert.Equal(t, 2.0, c.speedUp("serial", "ours"))
	assert.Equal(t, 4.0, c.speedUp("serial", "conc"))
	peer, lead := c.bestPeer()
	assert.Equal(t, "conc", peer)
	assert.Equal(t, 2.0, lead.median())
}

func TestTheIntervalIsThatOfTheSignTest(t *testing.T) {
	for rounds, want := range map[int][2]float64{1: {1, 1}, 5: {1, 5}, 9: {2, 8}, 31: {10, 22}, 100: {40, 61}} {
		var s series
		for rank := rounds; rank > 0; rank-- {
			s = append(s, float64(rank))
		}
		low, high := s.interval()
		assert.Equal(t, want, [2]float64{low, high}, "%d rounds", rounds)
	}
}
