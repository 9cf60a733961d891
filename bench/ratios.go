package main

import (
	"io"
	"regexp"
	"slices"
	"strings"
)

// ratio is one contender's time divided by another's, in the cases that match a regular expression.
// The divisor may be a regular expression too, which stands for the fastest contender that matches
// it.
type ratio struct{ cases, dividend, divisor string }

// over makes a ratio for each name in dividends, a list separated by spaces.
func over(divisor, cases, dividends string) (ratios []ratio) {
	for dividend := range strings.FieldsSeq(dividends) {
		ratios = append(ratios, ratio{cases, dividend, divisor})
	}
	return ratios
}

// newestLibrary matches Google's fork of the C library or, if the fork is missing, whichever C
// library loads.
const newestLibrary = "c-fork|c-library"

// keyRatios show what a loop costs, on both engines. With the flag -key, only they are measured.
var keyRatios = slices.Concat(
	over("fixed", "^decoder in cache$", "ours ours/go ours/dynamic ours/go/dynamic ours/split ours/go/split"),
	over(newestLibrary, "^one tiny loop|^replay", "ours ours/go"),
	over(newestLibrary, "^replay", "ours/handle ours/go/handle"),
	over("ours", "^replay", "ours/for ours/recorded"),
	over("ours/go", "^replay", "ours/go/for ours/go/recorded"),
	over("ours/handle", "^replay", "ours/handle/recorded"),
	over("ours/go/handle", "^replay", "ours/go/handle/recorded"),
	over("serial", "^many callers$|^decoder, 300 µs after idle$", "ours ours/go"),
	over("serial", " heavy of ", "ours ours/go ours/handle ours/go/handle ours/handle/spare c-fork c-library"),
	over(newestLibrary, "^slow tiles", "ours/handle ours/go/handle ours/handle/spare"),
	over("cpool", "^Go and C in turn, 100 µs", "ours/handle/alternate ours/go/handle/alternate"),
	over("cpool", "MobileNet|^half-ported", "ours ours/go"),
	over("ours/handle", "squeezenet", "ours/handle/context ours/concurrent ours/concurrent/context"),
	over("ours/go/handle", "squeezenet", "ours/go/handle/context ours/go/concurrent ours/go/concurrent/context"),
)

// furtherRatios are the other ratios that choices in the library's design depend on.
var furtherRatios = slices.Concat(
	over("fixed", "^decoder beyond cache$", "ours ours/go ours/dynamic ours/go/dynamic ours/split ours/go/split"),
	over("serial", "^int8", "ours ours/go ours/split ours/go/split fixed"),
	over("serial", "^decoder, .* after idle", "ours/dynamic ours/go/dynamic"),
	over("ours", "^one 300 µs|^uneven|^quicksort", "serial"),
	over("ours/go", "^one 300 µs|^uneven|^quicksort", "serial"),
	over(cRuntimes, "^replay", "ours ours/go"),
	over("spinpark", "^100,000 empty", "ours ours/go"),
	over(newestLibrary, "^2 empty|100 ns$", "ours ours/go"),
	over("cpool", "MobileNet|^half-ported", "ours/lend"),
	over("cpool", "^Go and C in turn", "ours/lend/alternate"),
	over(newestLibrary, "^replay", "ours/handle/alternate ours/lend/alternate"),
	over("ours", "^Section", "ours/no-spin ours/no-spin/section"),
)

// among returns the ratios that apply to the case.
func (c *benchCase) among(ratios []ratio) []ratio {
	return slices.DeleteFunc(slices.Clone(ratios), func(r ratio) bool {
		return !regexp.MustCompile(r.cases).MatchString(c.name)
	})
}

func (r results) printKeyRatios(w io.Writer) {
	printTable(w, "The key ratios of times, with their 95% intervals. ours/go is the Go engine. Lower is better.", r.ratioRows(keyRatios), true)
}

func (r results) printFurtherRatios(w io.Writer) {
	printTable(w, "Further ratios of times.", r.ratioRows(furtherRatios), true)
}

func (r results) ratioRows(ratios []ratio) [][]string {
	rows := [][]string{{"case", "ratio", "median"}}
	for _, c := range r {
		for _, ratio := range c.among(ratios) {
			a, b := ratio.dividend, c.best(ratio.divisor)
			if c.readings[a] != nil && c.readings[b] != nil {
				rows = append(rows, []string{c.title(), a + " ÷ " + b, c.ratios(a, b).text(3)})
			}
		}
	}
	return rows
}
