//go:build xnnpack && cgo

// Command xnnpack runs a network whose layers alternate between XNNPACK's operators and Go kernels,
// all on the threads of one pool. It uses the API of Debian 12's libxnnpack-dev.
//
// The tests compare its results with a float64 reference.
package main

import (
	"errors"
	"fmt"
	"log"
	"math"
	"slices"

	"github.com/pthreadpool/pthreadpool"
)

func main() {
	pool, err := pthreadpool.New()
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(run(pool), pool.Close()); err != nil {
		log.Fatal(err)
	}
}

func run(pool *pthreadpool.Pool) error {
	const channels, height, width = 3, 32, 32
	n, err := newNetwork(channels, height, width)
	if err != nil {
		return err
	}
	defer n.close()
	scores, err := n.run(pool, chirp(height*width*channels, 1))
	if err != nil {
		return err
	}
	best := slices.Max(scores)
	fmt.Printf("class %d has probability %.3f, with %d loops of XNNPACK's on the Go pool\n",
		slices.Index(scores, best), best, pool.Stats().Loops-goLoops)
	return nil
}

// chirp returns n irregular but repeatable values. They stand in for an image or for trained
// weights.
func chirp(n int, amplitude float64) (values []float32) {
	for i := range n {
		values = append(values, float32(amplitude*math.Sin(float64(i)*float64(i))))
	}
	return values
}
