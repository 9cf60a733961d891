package main

import (
	"slices"
	"strings"
	"testing"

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
	_, err = choice{key: true, contenders: "channel"}.from(copiesOfCases())
	require.ErrorContains(t, err, "no contender")
}
