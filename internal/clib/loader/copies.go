//go:build cgo && unix

package loader

/*
#cgo pthreadpool_link CFLAGS: -DGOPOOL_LINK
#cgo pthreadpool_link LDFLAGS: -lpthreadpool

#include "linked.h"
*/
import "C"

import (
	"cmp"
	"log"
	"slices"
	"sync/atomic"
	"unsafe" // the library's functions are C addresses
)

// A pool that one copy of the library has made crashes any other copy that is given it.
// So this file finds the copies that the process already has.

const linkedByTag = C.GOPOOL_LINKED_BY_TAG != 0

// copiesInProcess lists the copies that Load may choose from, the best first.
func copiesInProcess() []functions {
	global := globalCopy()
	if global[Create] != nil {
		return []functions{global}
	}
	copies := exportedCopies()
	usable := slices.IndexFunc(copies, func(f functions) bool { return f.check() == nil })
	if usable > 0 {
		copies[0], copies[usable] = copies[usable], copies[0]
	}
	return copies
}

// globalCopy returns the copy that the program was linked with, or else the one in the global scope.
func globalCopy() functions {
	linked := functions(C.gopool_linked).ofOneCopy()
	visible := globalScope.functions()
	if isDropIn(visible[Create]) {
		visible = laterScope().functions()
	}
	if linked[Create] == nil || isDropIn(linked[Create]) {
		return visible
	}
	if linked[Create] == visible[Create] {
		// They are the same copy, but the linker may have left out some of its functions.
		for s := range symbolCount {
			linked[s] = cmp.Or(linked[s], visible[s])
		}
	}
	return linked
}

// isDropIn reports whether a function is that of package dropin, which is no copy of the library.
func isDropIn(function unsafe.Pointer) bool {
	return function != nil && C.gopool_linked_dropin != nil && inSameFile(function, C.gopool_linked_dropin)
}

// tellDropIn tells package dropin which copy of the library is in use, so that it passes calls on real pools
// to that copy.
func tellDropIn() {
	if C.gopool_linked_dropin != nil {
		own, _ := openIfLoaded(fileOf(loaded[Create]))
		C.gopool_set_loaded_library(own.opened)
	}
}

// exportedCopies lists the copies in all loaded libraries, even in those that were opened
// with RTLD_LOCAL. It leaves their files open, so that the addresses stay valid.
func exportedCopies() (copies []functions) {
	for _, file := range slices.Concat(usualNames, loadedFiles()) {
		library, ok := openIfLoaded(file)
		if !ok {
			continue
		}
		create := library.address(Create.String())
		if create == nil || isDropIn(create) || hasCopy(copies, create) {
			library.close()
			continue
		}
		copies = append(copies, library.functions())
	}
	return copies
}

// hasCopy identifies a copy by the address of its pthreadpool_create.
func hasCopy(copies []functions, create unsafe.Pointer) bool {
	return slices.ContainsFunc(copies, func(f functions) bool { return f[Create] == create })
}

var (
	loadCountAtSearch atomic.Uint64
	warned            atomic.Bool
)

// WarnOfSecondCopy logs, once, that the process has a copy besides the one in use. It
// searches only if some library has been loaded since its last search.
func WarnOfSecondCopy() {
	count := loadCount()
	if count == loadCountAtSearch.Load() || warned.Load() {
		return
	}
	for _, other := range exportedCopies() {
		if other[Create] != loaded[Create] && !warned.Swap(true) {
			log.Printf("pthreadpool: pools come from the C library in %s, but %s has another copy, which they may crash; "+
				"load that file before the first pool is made, or name it in PTHREADPOOL_LIBRARY", loaded.file(), other.file())
		}
	}
	// This comes last, or a concurrent Lend could skip the search and crash before the warning is out.
	loadCountAtSearch.Store(count)
}
