package pthreadpool_test

import (
	"bytes"
	"context"
	"errors"
	"expvar"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"sync"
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

func ExamplePool_Range() {
	x, y := []float32{1, 2, 3, 4, 5}, []float32{10, 20, 30, 40, 50}
	pthreadpool.Default().Range(len(y), func(start, end int) {
		for i := start; i < end; i++ {
			y[i] += 2 * x[i]
		}
	})
	fmt.Println(y)
	// Output: [12 24 36 48 60]
}

// The lists differ greatly in length. A thread that finishes its own lists early takes over lists
// that other threads have not started.
func ExamplePool_Compute1D() {
	lists := [][]int{rand.Perm(100_000), {3, 1, 2}, rand.Perm(10), rand.Perm(50_000)}
	pthreadpool.Default().Compute1D(len(lists), func(i int) { slices.Sort(lists[i]) })
	fmt.Println(lists[1], lists[3][49_999])
	// Output: [1 2 3] 49999
}

// This parallel quicksort sorts the two sides of each partition as two tasks.
func ExamplePool_Do() {
	var sort func(data []int)
	sort = func(data []int) {
		// A task needs some tens of microseconds of work to be worth a call of Do.
		if len(data) < 2048 {
			slices.Sort(data)
			return
		}
		pivot, i, j := data[len(data)/2], 0, len(data)-1
		for i <= j {
			for data[i] < pivot {
				i++
			}
			for data[j] > pivot {
				j--
			}
			if i <= j {
				data[i], data[j] = data[j], data[i]
				i, j = i+1, j-1
			}
		}
		pthreadpool.Default().Do(func() { sort(data[:j+1]) }, func() { sort(data[i:]) })
	}
	data := rand.Perm(100_000)
	sort(data)
	fmt.Println(slices.IsSorted(data))
	// Output: true
}

// Each part counts into a histogram of its own, and the histograms are added up afterwards. Reduce
// would need a new histogram for every tile.
func ExamplePool_Split() {
	pool, pixels := pthreadpool.Default(), bytes.Repeat([]byte{0, 7, 7, 255}, 100_000)
	counts := pthreadpool.Scratch[int](pool, 256)
	pool.Split(len(pixels), 4096, func(part, start, end int) {
		for _, pixel := range pixels[start:end] {
			counts[part][pixel]++
		}
	})
	sevens := 0
	for _, histogram := range counts {
		sevens += histogram[7]
	}
	fmt.Println(sevens)
	// Output: 200000
}

func ExampleNew() {
	pool, err := pthreadpool.New(pthreadpool.WithThreads(4)) // three workers and the caller
	if err != nil {
		log.Fatal(err)
	}
	var table [2][3]int
	pool.Compute2D(2, 3, func(i, j int) { table[i][j] = 10*i + j })
	fmt.Println(table, pool.Threads(), pool.Close())
	// Output: [[0 1 2] [10 11 12]] 4 <nil>
}

func ExamplePool_WithLimit() {
	pool, err := pthreadpool.New(pthreadpool.WithThreads(8))
	if err != nil {
		log.Fatal(err)
	}
	request := pool.WithLimit(2) // uses at most two threads, and leaves the rest to other requests
	cubes := make([]int, 5)
	request.Compute1D(len(cubes), func(i int) { cubes[i] = i * i * i })
	fmt.Println(cubes, request.Threads(), pool.Threads(), pool.Close())
	// Output: [0 1 8 27 64] 2 8 <nil>
}

func ExamplePool_WithContext() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	// The limit of one thread only keeps this example's output in a fixed order.
	request := pthreadpool.Default().WithContext(ctx).WithLimit(1)
	request.Compute1DTiled(1000, 100, func(start, _ int) {
		fmt.Println("tile at", start)
		if start == 100 {
			cancel() // a server would cancel when its client disconnects
		}
	})
	if err := request.Err(); err != nil {
		fmt.Println("incomplete:", err)
	}
	// Output:
	// tile at 0
	// tile at 100
	// incomplete: context canceled
}

// A layer packs its weights once, in whichever request comes first. They must be whole even if that
// request is cancelled.
func ExamplePool_WithoutCancel() {
	packed := make([]int, 4)
	var once sync.Once
	layer := func(pool *pthreadpool.Pool, out []int) error {
		once.Do(func() { pool.WithoutCancel().Compute1D(len(packed), func(i int) { packed[i] = i + 1 }) })
		pool.Compute1D(len(out), func(i int) { out[i] = 10 * packed[i] })
		return pool.Err()
	}
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	out := make([]int, 4)
	fmt.Println(layer(pthreadpool.Default().WithContext(ctx), out))
	fmt.Println(layer(pthreadpool.Default(), out), out)
	// Output:
	// context canceled
	// <nil> [10 20 30 40]
}

func ExamplePool_Stats() {
	pool, err := pthreadpool.New(pthreadpool.WithThreads(2))
	if err != nil {
		log.Fatal(err)
	}
	// A service would pass this variable to expvar.Publish, which shows it at /debug/vars.
	variable := expvar.Func(func() any { return pool.Stats() })

	pool.Compute1D(100, func(int) {})
	pool.WithLimit(1).Compute1D(20, func(int) {})
	stats := variable.Value().(pthreadpool.Stats)
	fmt.Println(stats.Loops, stats.RunningLoops, stats.TilesByThread[0]+stats.TilesByThread[1], pool.Close())
	// Output: 2 0 120 <nil>
}

func ExamplePool_Compute2DTiled() {
	var serial *pthreadpool.Pool // a nil pool runs the tiles in order, on the caller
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
	// With no spin time, the workers sleep as soon as they are idle, except inside a Section.
	pool, err := pthreadpool.New(pthreadpool.WithSpin(0))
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

func ExampleWrap() {
	// Without the C library, pool stays nil, and a nil pool runs its loops serially.
	var pool *pthreadpool.Pool
	// In a real program, C code would have created this pthreadpool_t.
	owner, err := cpthreadpool.Create(2)
	if err == nil {
		defer owner.Destroy()
		pool, err = pthreadpool.Wrap(owner.Handle())
		if err != nil {
			log.Fatal(err)
		}
	}
	squares := make([]int, 4)
	pool.Compute1D(len(squares), func(i int) { squares[i] = i * i })
	fmt.Println(squares, pool.Close()) // close the pool before its owner destroys the C pool
	// Output: [0 1 4 9] <nil>
}

func ExamplePanicError() {
	defer func() { fmt.Println(recover().(*pthreadpool.PanicError).Value) }()
	pthreadpool.Default().Compute1D(100, func(i int) {
		if i == 42 {
			panic("bad tile")
		}
	})
	// Output: bad tile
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
		// Join receives the value that Create returned.
		Join: func(thread any) { fmt.Println("join", <-thread.(chan int)) },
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
