// Deadlock uses the module as its argument says, and then waits for ever.
package main

import (
	"context"
	"log"
	"os"

	"github.com/pthreadpool/pthreadpool"
	_ "github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi"
	"github.com/pthreadpool/pthreadpool/inference"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func use(pool *pthreadpool.Pool) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	for range 100 {
		pool.Compute1D(100, func(int) {})
		pool.WithContext(ctx).Compute1D(100, func(int) {})
		pthreadpool.LegacyCompute1D(pool, func(int, int) {}, 0, 100)
	}
}

var kept *pthreadpool.Pool // global, so that the collector does not close it

func main() {
	switch os.Args[1] {
	case "default":
		kept = pthreadpool.Default()
	case "named":
		kept = must(pthreadpool.New(pthreadpool.WithThreads(3), pthreadpool.WithThreadName("idle")))
	case "inference":
		kept = must(inference.NewEnvironment(inference.Options{})).IntraOp()
	}
	if kept != nil {
		use(kept)
	}
	select {}
}
