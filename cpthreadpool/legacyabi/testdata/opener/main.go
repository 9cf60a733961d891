// Opener runs a kernel from the shared library that its argument names.
package main

/*
#cgo linux LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdio.h>

static long open_and_run(const char *path, void *pool) {
	void *library = dlopen(path, RTLD_NOW);
	if (library == NULL) {
		puts(dlerror());
		fflush(stdout);
		return 0;
	}
	long (*sum)(void *) = (long (*)(void *))dlsym(library, "sum_as_nnpack");
	return sum(pool);
}
*/
import "C"

import (
	"fmt"
	"os"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi"
)

func main() {
	pool := pthreadpool.Default()
	sum := C.open_and_run(C.CString(os.Args[1]), legacyabi.Handle(pool))
	fmt.Println(sum, pool.Stats().Loops)
}
