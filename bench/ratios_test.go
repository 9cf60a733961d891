package main

import (
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// copiesOfCases returns cases that a test may change without disturbing other tests.
func copiesOfCases() (copies results) {
	_, cases := made()
	for _, c := range cases {
		clone := *c
		copies = append(copies, &clone)
	}
	return copies
}

func TestTheKeyRunMeasuresEveryKeyRatioOnBothEngines(t *testing.T) {
	cases, err := choice{key: true}.from(copiesOfCases())
	require.NoError(t, err)
	for _, c := range cases {
		c.readings = map[string][]reading{}
		for _, name := range c.contenders {
			c.readings[name] = rounds(1e6)
		}
	}
	rows := cases.ratioRows(keyRatios)[1:]
	require.Len(t, rows, 75)
	for _, row := range rows {
		nativeOnly := strings.Contains(row[1], "spare")
		if !strings.Contains(row[1], "ours/go") && !nativeOnly {
			onGoEngine := slices.Clone(row)
			onGoEngine[1] = strings.ReplaceAll(row[1], "ours", "ours/go")
			assert.Contains(t, rows, onGoEngine)
		}
	}
	var long strings.Builder
	cases.printLong(&long)
	assert.Regexp(t, `\| replay alexnet +\| ours/go/handle ÷ c-fork +\| 1.000 `, long.String())
}

func TestOneKeyRatioRunsOnlyItsTwoSidesAndSerialCode(t *testing.T) {
	cases, err := choice{key: true, cases: "alexnet|many callers", contenders: "^ours/go/for$"}.from(copiesOfCases())
	require.NoError(t, err)
	require.Len(t, cases, 1)
	assert.Equal(t, []string{"serial", "ours/go", "ours/go/for"}, cases[0].contenders)

	_, err = choice{key: true, cases: "quicksort"}.from(copiesOfCases())
	require.ErrorContains(t, err, "no case matches")
	_, err = choice{key: true, contenders: "errgroup"}.from(copiesOfCases())
	require.ErrorContains(t, err, "no contender")
}

func TestShortLoopsHaveNearAndFarRoundsApart(t *testing.T) {
	c := named("one tiny loop, 16 × 1 µs")
	slice := func(time, before, after float64) reading {
		return reading{time: time, tripBefore: before, tripAfter: after}
	}
	// The first round is on near cores, and the second on far ones. The other three count as
	// neither: the cores move during a slice, they move between the two slices, and a round trip is
	// unknown.
	c.readings = map[string][]reading{
		"ours":   {slice(11, 60, 110), slice(15, 320, 390), slice(90, 110, 390), slice(90, 390, 390), slice(90, 0, 110)},
		"c-fork": {slice(10, 110, 90), slice(10, 390, 350), slice(10, 110, 110), slice(10, 110, 110), slice(10, 110, 110)},
	}
	assert.Equal(t, [][]string{{c.name, "ours ÷ c-fork", "~9.000", "~1.100, n=1", "~1.500, n=1"}}, c.rowsOfRatio("ours", "c-fork"))

	c.readings = map[string][]reading{"ours": {slice(62e3, 90, 90)}, "c-fork": {slice(31e3, 90, 90)}}
	assert.Equal(t, [][]string{{c.name, "ours ÷ c-fork", "~2.000", "", ""}}, c.rowsOfRatio("ours", "c-fork"))
}

func TestTheEchoAnswersEachWordUntilItIsClosed(t *testing.T) {
	var box mailbox
	assert.False(t, box.sendAndWait(time.Now()), "nobody answers yet")

	box.word.Store(0)
	var group sync.WaitGroup
	group.Go(box.echo)
	for range 3 {
		assert.True(t, box.sendAndWait(time.Now().Add(time.Minute)))
	}
	box.closed.Store(true)
	group.Wait()
	assert.EqualValues(t, 6, box.word.Load())
}

func TestOneProcessorHasNoRoundTrip(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	assert.Equal(t, unknown, distanceOf(timeRoundTrip()))
}
