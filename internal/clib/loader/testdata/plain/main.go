// Plain runs one loop, and tells on which engine and why.
package main

import (
	"fmt"
	"log"
	"sync/atomic"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	_ "github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi" // its C must link too
)

func main() {
	pool, err := pthreadpool.New(pthreadpool.WithThreads(3), pthreadpool.WithThreadName("plain"))
	if err != nil {
		log.Fatal(err)
	}
	var sum atomic.Int64
	pool.Compute1D(100, func(i int) { sum.Add(int64(i)) })
	fmt.Println(pool.Engine(), sum.Load(), cpthreadpool.Load())
}
