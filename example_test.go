package pthreadpool_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"unsafe"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
)

func Example() {
	squares := make([]int, 8)
	pthreadpool.Default().Compute1D(len(squares), func(i int) { squares[i] = i * i })
	fmt.Println(squares)
	// Output: [0 1 4 9 16 25 36 49]
}

func ExamplePool_Compute2DTiled() {
	var serial *pthreadpool.Pool // runs the tiles in order
	serial.Compute2DTiled(3, 5, 2, 4, func(i, j, sizeI, sizeJ int) {
		fmt.Printf("%dx%d at (%d, %d)\n", sizeI, sizeJ, i, j)
	})
	// Output:
	// 2x4 at (0, 0)
	// 2x1 at (0, 4)
	// 1x4 at (2, 0)
	// 1x1 at (2, 4)
}

func ExampleLegacyCompute1DTiled() {
	pool := pthreadpool.LegacyCreate(2)
	defer pthreadpool.LegacyDestroy(pool)

	relu := func(data []float32, start, size int) {
		for i := start; i < start+size; i++ {
			data[i] = max(data[i], 0)
		}
	}
	data := []float32{-1, 2, -3, 4, -5}
	pthreadpool.LegacyCompute1DTiled(pool, relu, data, len(data), 2, pthreadpool.DisableDenormals)
	fmt.Println(data)
	// Output: [0 2 0 4 0]
}

func ExamplePool_For() {
	data := make([]int, 1000)
	data[617] = -1
	dims := []pthreadpool.Dim{pthreadpool.Dynamic(len(data), 16)}
	err := pthreadpool.Default().For(context.Background(), dims, func(tile pthreadpool.Tile) error {
		for i, value := range data[tile.Start[0]:][:tile.Size[0]] {
			if value < 0 {
				return fmt.Errorf("data[%d] is negative", tile.Start[0]+i)
			}
		}
		return nil
	})
	fmt.Println(err)
	// Output: data[617] is negative
}

func ExampleReduce() {
	harmonic := func(start, size int) (sum float64) {
		for i := start; i < start+size; i++ {
			sum += 1 / float64(i+1)
		}
		return sum
	}
	add := func(a, b float64) float64 { return a + b }
	parallel := pthreadpool.Reduce(pthreadpool.Default(), 1_000_000, 4096, 0, harmonic, add)
	serial := pthreadpool.Reduce(nil, 1_000_000, 4096, 0, harmonic, add)
	fmt.Printf("%.6f %v\n", parallel, parallel == serial)
	// Output: 14.392727 true
}

func ExamplePool_Section() {
	pool, err := pthreadpool.New(pthreadpool.WithSpin(0)) // sleeps between sections
	if err != nil {
		log.Fatal(err)
	}
	state := []int{1, 2, 3, 4}
	double := func(i int) { state[i] *= 2 }
	pool.Section(func() {
		for range 3 {
			pool.Compute1D(len(state), double)
		}
	})
	fmt.Println(state, pool.Close())
	// Output: [8 16 24 32] <nil>
}

func ExamplePool_Lend() {
	threads := 0
	err := pthreadpool.Default().Lend(func(handle unsafe.Pointer) {
		// A real program passes C.pthreadpool_t(handle) to its C library.
		threads = cpthreadpool.FromHandle(handle).ThreadsCount()
	})
	fmt.Println(errors.Is(err, errors.ErrUnsupported) || threads == pthreadpool.Default().Threads())
	// Output: true
}

func ExampleWithThreadHooks() {
	pool, err := pthreadpool.New(pthreadpool.WithThreads(3), pthreadpool.WithThreadHooks(pthreadpool.ThreadHooks{
		Create: func(worker int, run func()) (any, error) {
			fmt.Println("create", worker)
			done := make(chan int)
			go func() {
				run()
				done <- worker
			}()
			return done, nil
		},
		Join: func(handle any) { fmt.Println("join", <-handle.(chan int)) },
	}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(pool.Close())
	// Output:
	// create 1
	// create 2
	// join 1
	// join 2
	// <nil>
}
