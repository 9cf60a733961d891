// Whichlibrary prints the path of the C library that would load, if any. It
// fails only for a PTHREADPOOL_LIBRARY that is set and wrong.
package main

import (
	"errors"
	"fmt"
	"log"

	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/clib/loader"
)

func main() {
	log.SetFlags(0)
	err := cpthreadpool.Load()
	if errors.Is(err, loader.ErrBadSetting) {
		log.Fatal(err)
	}
	fmt.Print(cpthreadpool.Path())
}
