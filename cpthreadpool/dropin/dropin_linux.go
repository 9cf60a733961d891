package dropin

/*
#cgo CFLAGS: -D_GNU_SOURCE
// With -rdynamic, libraries that are opened by dlopen find these functions too.
#cgo LDFLAGS: -rdynamic -ldl

#include <dlfcn.h>

// Returns the file in which shared libraries find the loops: "" for this one, and NULL for none.
static const char *file_of_visible_loops(void) {
	Dl_info visible, own;
	if (!dladdr(dlsym(RTLD_DEFAULT, "pthreadpool_parallelize_1d"), &visible) || !dladdr(file_of_visible_loops, &own)) {
		return NULL;
	}
	return visible.dli_fbase == own.dli_fbase ? "" : visible.dli_fname;
}
*/
import "C"

import "github.com/pthreadpool/pthreadpool/internal/clib/loader"

const definesFunctions = true

func likelyCause() string {
	const notExported = "this program does not export the functions to shared libraries, as happens with -linkmode=internal"
	file := C.file_of_visible_loops()
	switch {
	case loader.IsStaticProgram():
		return "use ran none, or the library has a renamed or hidden copy of pthreadpool; build it without that copy"
	case file == nil:
		return notExported
	case *file != 0:
		return "shared libraries call the pthreadpool in " + C.GoString(file) + ": either that was loaded first, or " + notExported
	}
	return "use ran none, or the library calls its own copy of pthreadpool: it has a hidden one, was linked with " +
		"-Bsymbolic, or was opened with RTLD_DEEPBIND; link it to the shared libpthreadpool, or use Lend"
}
