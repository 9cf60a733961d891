package cpthreadpool_test

import (
	"fmt"

	"github.com/pthreadpool/pthreadpool/cpthreadpool"
)

func ExampleLoad() {
	if err := cpthreadpool.Load(); err != nil {
		fmt.Println("pools will run on goroutines:", err)
		return
	}
	fmt.Println("pools will run on", cpthreadpool.Path())
}
