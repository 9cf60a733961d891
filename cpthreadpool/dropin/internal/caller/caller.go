//go:build linux && cgo

// Package caller lets the tests of package dropin call any function of pthreadpool by its name.
//
// It passes every argument as a word, and passes more words than the function takes. The calling
// conventions of Linux allow both.
package caller

/*
#cgo CFLAGS: -D_GNU_SOURCE
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

uintptr_t caller_call(void *function, const uintptr_t *words);
uintptr_t caller_kernel_address(void);
*/
import "C"

import (
	"runtime/cgo"
	"unsafe" // functions and pools are opaque C pointers
)

// Library is a copy of pthreadpool.
type Library struct{ handle unsafe.Pointer }

// Visible is the copy that a shared library's calls reach.
var Visible = Library{}

// Open returns the copy in a file.
func Open(path string) Library {
	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	return Library{C.dlopen(name, C.RTLD_NOW)}
}

// Address returns the address of a function, or nil.
func (l Library) Address(function string) unsafe.Pointer {
	name := C.CString(function)
	defer C.free(unsafe.Pointer(name))
	return C.dlsym(l.handle, name)
}

// Call calls a function and returns its result.
func (l Library) Call(function string, arguments ...uintptr) uintptr {
	var words [12]C.uintptr_t
	for n, argument := range arguments {
		words[n] = C.uintptr_t(argument)
	}
	return uintptr(C.caller_call(l.Address(function), &words[0]))
}

// Words are a kernel's parameters after its first. Any that the loop does not pass are garbage, as is the
// upper half of a uint32_t.
type Words [8]uintptr

// Loop calls a loop function with a C kernel that calls the given one. The numbers are the parameters
// after the kernel's argument.
func (l Library) Loop(function string, pool uintptr, kernel func(Words), numbers ...uintptr) {
	handle := cgo.NewHandle(kernel)
	defer handle.Delete()
	l.Call(function, append([]uintptr{pool, uintptr(C.caller_kernel_address()), uintptr(handle)}, numbers...)...)
}

//export callerKernel
func callerKernel(handle, a, b, c, d, e, f, g, h uintptr) {
	cgo.Handle(handle).Value().(func(Words))(Words{a, b, c, d, e, f, g, h})
}
