package pthreadpool_test

import (
	"fmt"
	"log"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/osthread"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func ExampleFastCores() {
	pool, err := pthreadpool.New(pthreadpool.WithThreads(pthreadpool.FastCores()))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(pool.Threads() <= runtime.GOMAXPROCS(0), pool.Close())
	// Output: true <nil>
}

func TestFastCoresStaysWithinGOMAXPROCSAndTheMachine(t *testing.T) {
	if !testenv.Isolated(t) { // once GOMAXPROCS is set, the runtime no longer updates it
		return
	}
	runtime.GOMAXPROCS(1)
	assert.Equal(t, 1, pthreadpool.FastCores())

	procs := runtime.NumCPU() + 3
	runtime.GOMAXPROCS(procs)
	cores := osthread.FastCores()
	if cores > 0 {
		assert.Equal(t, cores, pthreadpool.FastCores())
		assert.LessOrEqual(t, cores, runtime.NumCPU())
	} else {
		assert.Equal(t, procs, pthreadpool.FastCores())
	}
}
