// Package contend has the contenders that are written in Go.
package contend

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pthreadpool/pthreadpool/examples/bench/work"
)

// ErrLacking marks a contender that this machine or build cannot run.
var ErrLacking = errors.New("lacking")

// Setting is what a contender is asked to run, and on how many threads.
type Setting struct {
	Loops   []work.Loop
	Threads int
}

// Contender is ready to be timed.
type Contender struct {
	Run   func() // one operation
	Close func()
}

// New starts a contender. A name is a kind, then any variant after a slash.
func New(name string, s Setting) (Contender, error) {
	kind, variant, _ := strings.Cut(name, "/")
	switch kind {
	case "serial":
		return each(s, func(k *work.Kernels) { k.Run(0, k.Tiles()) }), nil
	case "ours":
		return ours(variant, s)
	case "crossing":
		return crossing(s)
	case "waitgroup", "errgroup", "conc", "channel", "spinpark":
		return goPeer(kind, variant, s), nil
	case "round-trip":
		return roundTrip(), nil
	case "alternate":
		return alternate(variant, s)
	case "turns":
		return turns(variant, s)
	case "gru":
		return gruPass(variant, s)
	case "port":
		return port(variant, s)
	}
	return Contender{}, fmt.Errorf("no contender is named %q", name)
}

// each issues the setting's loops back to back.
func each(s Setting, issue func(*work.Kernels)) Contender {
	kernels := work.Bind(s.Loops)
	return Contender{Close: func() {}, Run: func() {
		for n := range kernels {
			issue(&kernels[n])
		}
	}}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
