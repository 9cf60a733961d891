package clib

import (
	"cmp"
	"log"
	"slices"
	"sync/atomic"
	"unsafe" // libraries and their functions are C addresses
)

// A pool of one copy of the library crashes another, so this file looks for them all.

// globalCopy is the one that the program was linked with, or that any library can see.
func globalCopy() (found functions) {
	for s := range symbolCount {
		found[s] = cLinked(s)
	}
	visible := lookUp(nil)
	if found[symCreate] == nil {
		return visible
	}
	if found[symCreate] == visible[symCreate] { // the same copy, of which the linker may have left some out
		for s := range symbolCount {
			found[s] = cmp.Or(found[s], visible[s])
		}
	}
	return found
}

// exportedCopies includes those that a dlopen has kept private. Their files stay loaded.
func exportedCopies() (copies []functions) {
	for _, file := range slices.Concat(usualNames, cLoadedFiles()) {
		library := openLoaded(file)
		if library == nil {
			continue
		}
		if create := cLookup(library, symCreate.String()); create == nil || hasCopy(copies, create) {
			cClose(library)
		} else {
			copies = append(copies, lookUp(library))
		}
	}
	return copies
}

func hasCopy(copies []functions, create unsafe.Pointer) bool {
	return slices.ContainsFunc(copies, func(f functions) bool { return f[symCreate] == create })
}

// copiesInProcess lists those that Load may choose from, the best first.
func copiesInProcess() []functions {
	if global := globalCopy(); global[symCreate] != nil {
		return []functions{global}
	}
	copies := exportedCopies()
	if best := slices.IndexFunc(copies, func(f functions) bool { return f.check() == nil }); best > 0 {
		copies[0], copies[best] = copies[best], copies[0]
	}
	return copies
}

func openLoaded(file string) (library unsafe.Pointer) {
	if file != "" {
		library, _ = cOpen(file, true)
	}
	return library
}

// reaches reports whether code in file can call the named function.
func reaches(file, function string) bool {
	library := openLoaded(file)
	if library != nil {
		defer cClose(library)
	}
	return cLookup(nil, function) != nil || cLookup(library, function) != nil
}

func (f functions) file() string { return cmp.Or(cFileOf(f[symCreate]), "the program itself") }

var (
	loadsSeen atomic.Uint64
	warned    atomic.Bool
)

// WarnOfSecondCopy logs, once, that the process has a copy besides the one in use. It
// searches only if some library has been loaded since it last did.
func WarnOfSecondCopy() {
	loads := cLoads()
	if loads == loadsSeen.Load() || warned.Load() {
		return
	}
	for _, other := range exportedCopies() {
		if other[symCreate] != loaded[symCreate] && !warned.Swap(true) {
			log.Printf("pthreadpool: pools come from the C library in %s, but %s has another copy, which they may crash; "+
				"load that file before the first pool is made, or name it in PTHREADPOOL_LIBRARY", loaded.file(), other.file())
		}
	}
	loadsSeen.Store(loads) // only now, or another Lend could crash before the warning
}
