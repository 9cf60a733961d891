package inference_test

import (
	"context"
	"fmt"
	"log"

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
