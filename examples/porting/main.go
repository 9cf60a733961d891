// Command porting runs the code that docs/porting.md shows: a C kernel, its port to Go, and some
// patterns that ported kernels often need.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/pthreadpool/pthreadpool"
)

func main() {
	const rows, columns = 2, 3
	pool := pthreadpool.Default()
	data, bias := []float32{3, 1, 2, 4, 6, 5}, []float32{10, 20}

	if err := showThePort(pool, data, bias, rows, columns); err != nil {
		log.Fatal(err)
	}
	newBiasLayer(bias, columns).run(pool, data)
	fmt.Println("and again, from a context that is kept:", data)

	medians := make([]float32, rows)
	if err := (&medianLayer{columns: columns}).run(context.Background(), pool, medians, data); err != nil {
		log.Fatal(err)
	}
	fmt.Println("the rows' medians:", medians)
	fmt.Println("the sum, two ways:", sumBySlots(pool, data), sumByReduce(pool, data))
}
