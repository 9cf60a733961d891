//go:build xnnpack && cgo

// Command xnnpack runs a network that alternates XNNPACK's operators and Go
// kernels on the threads of one pool, and checks it against float64.
package main

import (
	"errors"
	"fmt"
	"log"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/examples/internal/tensor"
	"github.com/pthreadpool/pthreadpool/examples/internal/xnn"
)

func main() {
	pool, err := pthreadpool.New(pthreadpool.WithEngine(pthreadpool.EngineNative))
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(run(pool), pool.Close()); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("XNNPACK and Go took turns on %d threads, and the result matches float64\n", pool.Threads())
}

func run(pool *pthreadpool.Pool) error {
	in := tensor.Shape{Batch: 1, Channels: 3, Height: 32, Width: 32}
	network, err := xnn.NewNetwork(in.Channels, in.Height, in.Width)
	if err != nil {
		return err
	}
	defer network.Close()
	image := tensor.Random(7, in.Len(), 1)
	scores, err := network.Run(pool, image)
	if err != nil {
		return err
	}
	return tensor.Compare(network.Reference(image), scores)
}
