package pooltest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/pooltest"
)

// printingT stands in for a test's t. It prints a failure without its seed, which is random.
type printingT struct{ testing.TB }

func (printingT) Helper() {}

func (printingT) Errorf(format string, arguments ...any) {
	message, _, _ := strings.Cut(fmt.Sprintf(format, arguments...), " (")
	fmt.Println(message)
}

// This kernel has a bug: each tile reads the output of the tile before it. A real pool would nearly
// always run so small a loop in order, and hide the bug.
func ExampleCheck() {
	var t printingT
	in := []int{1, 2, 3, 4}
	pooltest.Check(t, func(pool *pthreadpool.Pool) []int {
		sums := make([]int, len(in)+1)
		pool.Compute1D(len(in), func(i int) { sums[i+1] = sums[i] + in[i] })
		return sums
	})
	// Output:
	// pooltest: index 2 is 2 where the serial result has 3, on 2 threads, the tiles in reverse order
}
