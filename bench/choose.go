package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// choice is what the flags ask to run.
type choice struct {
	long, key, nnpack bool
	cases, contenders string // regular expressions
}

func (ch choice) filtered() bool { return ch.cases != "" || ch.contenders != "" }

// summary reports whether only the table of make bench is wanted.
func (ch choice) summary() bool { return !ch.long && !ch.key && !ch.nnpack && !ch.filtered() }

// from returns the chosen cases, and removes the unwanted contenders from each. A case always keeps
// its first contender, because the outputs of the others are checked against it.
func (ch choice) from(all []*benchCase) (chosen results, err error) {
	wantedCase, errCases := regexp.Compile("(?i)" + strings.TrimSpace(ch.cases))
	wantedContender, errContenders := regexp.Compile("(?i)" + strings.TrimSpace(ch.contenders))
	err = errors.Join(errCases, errContenders)
	if err != nil {
		return nil, err
	}
	matched := false
	for _, c := range all {
		if !ch.includes(c) || !wantedCase.MatchString(c.name) {
			continue
		}
		wanted := ch.contendersIn(c, wantedContender)
		matched = matched || slices.ContainsFunc(c.contenders, wanted.MatchString)
		c.contenders = slices.DeleteFunc(slices.Clone(c.contenders), func(name string) bool {
			return name != c.contenders[0] && !wanted.MatchString(name)
		})
		c.skipIfCrowded = ch.summary()
		chosen = append(chosen, c)
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("no case matches %q", ch.cases)
	}
	if !matched {
		return nil, fmt.Errorf("no contender of those cases matches %q", ch.contenders)
	}
	if ch.key { // drop the cases that have no wanted ratio
		chosen = slices.DeleteFunc(chosen, func(c *benchCase) bool { return len(c.contenders) == 1 })
	}
	return chosen, nil
}

func (ch choice) includes(c *benchCase) bool {
	switch {
	case ch.key:
		return len(c.among(keyRatios)) > 0
	case ch.summary():
		return c.table == summaryTable || c.table == loadedTable
	}
	return true
}

func (ch choice) contendersIn(c *benchCase, wanted *regexp.Regexp) *regexp.Regexp {
	switch {
	case ch.key:
		return c.keyContenders(wanted)
	case ch.summary() && c.table == summaryTable:
		return c.summaryContenders()
	case ch.summary():
		return regexp.MustCompile("^(ours|ours/go|waitgroup/static|cpool)$")
	}
	return wanted
}

// keyContenders returns an expression that matches both contenders of each key ratio whose dividend
// is wanted.
func (c *benchCase) keyContenders(wanted *regexp.Regexp) *regexp.Regexp {
	var names []string
	for _, ratio := range c.among(keyRatios) {
		if wanted.MatchString(ratio.dividend) {
			names = append(names, ratio.dividend, ratio.divisor)
		}
	}
	return regexp.MustCompile("^(" + strings.Join(names, "|") + ")$")
}
