package osthread

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseAffinity(t *testing.T) {
	for text, want := range map[string][][]int{
		"":                 {},
		"1":                {{0}},
		"1,2;3-5":          {{0, 1}, {2, 3, 4}},
		" 4 , 1 - 2 ;\t7 ": {{0, 1, 3}, {6}},
		"2,2,1-2;1024":     {{0, 1}, {1023}},
		"1025;8191-8192":   {{1024}, {8190, 8191}},
		"1;2;":             {{0}, {1}},
		";1;; ;2; ":        {{0}, {1}},
		",1,,2,;03":        {{0, 1}, {2}},
		"1--2;-3-4-":       {{0, 1}, {2, 3}},
		";":                {},
	} {
		got, err := ParseAffinity(text)
		require.NoError(t, err)
		assert.Equal(t, want, got, text)
	}
}

func TestMalformedAffinityNamesTheEntry(t *testing.T) {
	for _, entry := range []string{",", "-", "0", "65537", "x", "-1", "1-", "3-2", "1-2-3", "1 2", "+1", "1.0", "1-99999999999"} {
		_, err := ParseAffinity("1;" + entry)
		require.ErrorContains(t, err, "affinity entry 2 ("+strconv.Quote(entry)+")")
	}
}

// FuzzParseAffinity checks that a parsed affinity, written out and parsed again, gives the same sets.
func FuzzParseAffinity(f *testing.F) {
	f.Add("1,2; 3-5")
	f.Add("7-1;;")
	f.Fuzz(func(t *testing.T, text string) {
		sets, err := ParseAffinity(text)
		if err != nil {
			require.ErrorContains(t, err, "affinity entry")
			return
		}
		var entries []string
		for _, set := range sets {
			require.True(t, len(set) > 0 && slices.IsSorted(set) && set[0] >= 0)
			var ids []string
			for _, cpu := range set {
				ids = append(ids, strconv.Itoa(cpu+1))
			}
			entries = append(entries, strings.Join(ids, ","))
		}
		again, err := ParseAffinity(strings.Join(entries, ";"))
		require.NoError(t, err)
		require.Equal(t, sets, again)
	})
}
