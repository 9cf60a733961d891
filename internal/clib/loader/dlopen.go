//go:build cgo && unix

package loader

/*
#cgo CFLAGS: -D_GNU_SOURCE
#cgo linux LDFLAGS: -ldl

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void *next_scope(void) { return RTLD_NEXT; }

static void *find_symbol(void *library, const char *name) { return dlsym(library ? library : RTLD_DEFAULT, name); }

// dlopen is looked up at run time, which fails in a static program. There it would bring in
// a second C runtime, whose threads crash, and a direct call would make the linker warn of that.
static void *find_dlopen(void) { return find_symbol(NULL, "dlopen"); }

// dlerror belongs to the thread, so it is read here, before Go can move the goroutine to another.
static void *open_library(const char *name, bool only_if_loaded, char *error, size_t error_size) {
	void *(*open)(const char *, int) = (void *(*)(const char *, int))find_dlopen();
	void *library = open ? open(name, RTLD_LOCAL | (only_if_loaded ? RTLD_LAZY | RTLD_NOLOAD : RTLD_NOW)) : NULL;
	const char *why = library ? NULL : dlerror();
	snprintf(error, error_size, "%s", why ? why : "");
	return library;
}

static const char *file_of(void *address) {
	Dl_info info;
	return dladdr(address, &info) ? info.dli_fname : NULL;
}

static void *base_of(void *address) {
	Dl_info info;
	return dladdr(address, &info) ? info.dli_fbase : NULL;
}

#ifdef __ELF__
#include <link.h>

static int read_load_count(struct dl_phdr_info *object, size_t size, void *count) {
	(void)size;
	*(uint64_t *)count = object->dlpi_adds;
	return 1; // every object reports the same count, so stop at the first
}

static uint64_t load_count(void) {
	uint64_t count = 0;
	dl_iterate_phdr(read_load_count, &count);
	return count;
}

static int write_name(struct dl_phdr_info *object, size_t size, void *names) {
	(void)size;
	fprintf(names, "%s%c", object->dlpi_name ? object->dlpi_name : "", 0);
	return 0;
}

// Returns the names, each ending in a NUL, for the caller to free. They are copied
// because dlopen cannot be called while dl_iterate_phdr is listing them.
static char *loaded_files(size_t *size) {
	char *names = NULL;
	FILE *stream = open_memstream(&names, size);
	if (stream != NULL) {
		dl_iterate_phdr(write_name, stream);
		fclose(stream);
	}
	return names;
}

#else

static uint64_t load_count(void) { return 0; }

static char *loaded_files(size_t *size) {
	*size = 0;
	return NULL;
}

#endif
*/
import "C"

import (
	"errors"
	"strings"
	"unsafe" // libraries and their functions are C addresses
)

// library is a file that dlopen has opened.
type library struct{ opened unsafe.Pointer }

// globalScope stands for the symbols that every library in the process can see.
var globalScope library

// laterScope is RTLD_NEXT: the global scope without the program's own symbols.
func laterScope() library { return library{C.next_scope()} }

// IsStaticProgram reports whether the program has no dynamic loader.
func IsStaticProgram() bool { return C.find_dlopen() == nil }

// dlopen opens a library with RTLD_LOCAL, and so adds nothing to the global scope.
func dlopen(name string, onlyIfLoaded bool) (library, error) {
	cName := C.CString(name)
	defer C.free(unsafe.Pointer(cName))
	var why [512]C.char
	opened := C.open_library(cName, C.bool(onlyIfLoaded), &why[0], C.size_t(len(why)))
	if opened == nil {
		return library{}, errors.New(C.GoString(&why[0]))
	}
	return library{opened}, nil
}

// openIfLoaded opens a file only if the process has already loaded it.
func openIfLoaded(file string) (_ library, ok bool) {
	if file == "" {
		return library{}, false
	}
	found, err := dlopen(file, true)
	return found, err == nil
}

func (l library) close() { C.dlclose(l.opened) }

func (l library) address(function string) unsafe.Pointer {
	name := C.CString(function)
	defer C.free(unsafe.Pointer(name))
	return C.find_symbol(l.opened, name)
}

func (l library) functions() (found functions) {
	for s := range symbolCount {
		found[s] = l.address(s.String())
	}
	return found.ofOneCopy()
}

func inSameFile(a, b unsafe.Pointer) bool { return C.base_of(a) == C.base_of(b) }

// ofOneCopy drops the functions that are not in the same file as Create. A search that does not find a
// function in the first copy of the library goes on to the next, whose pools have another layout.
func (f functions) ofOneCopy() functions {
	for s := range symbolCount {
		if !inSameFile(f[s], f[Create]) {
			f[s] = nil
		}
	}
	return f
}

func fileOf(address unsafe.Pointer) string { return C.GoString(C.file_of(address)) }

// loadCount grows whenever the process loads a library. It stays 0 on systems other than ELF.
func loadCount() uint64 { return uint64(C.load_count()) }

// loadedFiles lists the libraries in the process, on ELF systems. Some of the names are empty.
func loadedFiles() []string {
	var size C.size_t
	names := C.loaded_files(&size)
	defer C.free(unsafe.Pointer(names))
	return strings.Split(C.GoStringN(names, C.int(size)), "\x00")
}

// CanCall reports whether the copy in use could call the named function of another library.
func CanCall(function string) bool {
	own, ok := openIfLoaded(fileOf(loaded[Create]))
	if ok {
		defer own.close()
	}
	return globalScope.address(function) != nil || ok && own.address(function) != nil
}
