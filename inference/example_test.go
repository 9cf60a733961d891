package inference_test

import (
	"context"
	"fmt"
	"log"
	"sync"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/inference"
)

func Example() {
	var left, right, sum [4]int
	each := func(kernel func(i int)) func(context.Context, *pthreadpool.Pool) error {
		return func(_ context.Context, intraOp *pthreadpool.Pool) error {
			intraOp.Compute1D(len(sum), kernel)
			return nil
		}
	}
	session, err := inference.NewSession(inference.Options{Mode: inference.Parallel, InterOpThreads: 2}, []inference.Operator{
		{Name: "left", Run: each(func(i int) { left[i] = i })},
		{Name: "right", Run: each(func(i int) { right[i] = 10 * i })},
		{Name: "sum", After: []string{"left", "right"}, Run: each(func(i int) { sum[i] = left[i] + right[i] })},
	})
	if err != nil {
		log.Fatal(err)
	}
	err = session.Run(context.Background())
	fmt.Println(sum, err, session.Close())
	// Output: [0 11 22 33] <nil> <nil>
}

// Runs of one session overlap safely if each keeps its tensors in its context.
func ExampleSession_Run() {
	type tensors struct{ input, squares, output []int }
	type tensorsKey struct{}
	each := func(kernel func(t *tensors, i int)) func(context.Context, *pthreadpool.Pool) error {
		return func(ctx context.Context, intraOp *pthreadpool.Pool) error {
			t := ctx.Value(tensorsKey{}).(*tensors)
			pool := intraOp.WithContext(ctx)
			pool.Compute1D(len(t.input), func(i int) { kernel(t, i) })
			return pool.Err()
		}
	}
	session, err := inference.NewSession(inference.Options{}, []inference.Operator{
		{Name: "square", Run: each(func(t *tensors, i int) { t.squares[i] = t.input[i] * t.input[i] })},
		{Name: "add", After: []string{"square"}, Run: each(func(t *tensors, i int) { t.output[i] = t.squares[i] + t.input[i] })},
	})
	if err != nil {
		log.Fatal(err)
	}

	outputs := make([][]int, 2)
	var requests sync.WaitGroup
	for n, input := range [][]int{{1, 2, 3}, {10, 20}} {
		requests.Go(func() {
			t := &tensors{input: input, squares: make([]int, len(input)), output: make([]int, len(input))}
			if err := session.Run(context.WithValue(context.Background(), tensorsKey{}, t)); err != nil {
				log.Fatal(err)
			}
			outputs[n] = t.output
		})
	}
	requests.Wait()
	fmt.Println(outputs, session.IntraOp().Stats().Loops, session.Close())
	// Output: [[2 6 12] [110 420]] 4 <nil>
}

func ExampleEnvironment() {
	env, err := inference.NewEnvironment(inference.Options{IntraOpThreads: 4})
	if err != nil {
		log.Fatal(err)
	}
	for _, model := range []string{"detector", "classifier"} {
		session, err := env.NewSession(inference.Sequential, []inference.Operator{
			{Name: "report", Run: func(_ context.Context, intraOp *pthreadpool.Pool) error {
				fmt.Println(model, intraOp.Threads(), intraOp == env.IntraOp())
				return nil
			}},
		})
		if err != nil {
			log.Fatal(err)
		}
		if err := session.Run(context.Background()); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(env.Close())
	// Output:
	// detector 4 true
	// classifier 4 true
	// <nil>
}
