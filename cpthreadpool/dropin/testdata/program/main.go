// Program prints the result of ../library.c on a handle, and what dropin.Check says. It opens the library
// that its argument names. With no argument, it uses the one that it is linked with.
package main

/*
#cgo CFLAGS: -D_GNU_SOURCE
#include <dlfcn.h>
#include <stddef.h>

__attribute__((weak)) void *linked_sum(void) { return NULL; }

static void *opened_sum(const char *path, int deep) {
	return dlsym(dlopen(path, RTLD_NOW | (deep ? RTLD_DEEPBIND : 0)), "library_sum");
}

static size_t call(void *sum, void *pool) { return ((size_t (*)(void *))sum)(pool); }
*/
import "C"

import (
	"fmt"
	"os"
	"unsafe" // a handle is an opaque C pointer

	"github.com/pthreadpool/pthreadpool/cpthreadpool/dropin"
)

func main() {
	sum := C.linked_sum()
	if len(os.Args) > 1 {
		sum = C.opened_sum(C.CString(os.Args[1]), C.int(len(os.Args)-2))
	}
	err := dropin.Check(func(handle unsafe.Pointer) { fmt.Print(C.call(sum, handle), " ") })
	fmt.Println(err)
}
