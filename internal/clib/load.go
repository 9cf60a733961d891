package clib

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"unsafe" // the library's functions are C addresses
)

// ErrBadSetting marks the load errors that PTHREADPOOL_LIBRARY caused.
var ErrBadSetting = errors.New("PTHREADPOOL_LIBRARY")

// Symbol is one of the library's functions, in the order of binding.h.
type Symbol int

// The symbols.
const (
	symCreate Symbol = iota
	symDestroy
	symGetThreadsCount
	Parallelize1D
	// Any of the rest may be missing: a static link drops what nothing calls,
	// and the last two are new in the Google fork.
	Compute1D
	Compute1DTiled
	Compute2D
	Compute2DTiled
	Compute3DTiled
	Compute4DTiled
	symCreateV2
	SetThreadsCount
	symbolCount
)

var symbolNames = [symbolCount]string{
	"create", "destroy", "get_threads_count", "parallelize_1d",
	"compute_1d", "compute_1d_tiled", "compute_2d", "compute_2d_tiled", "compute_3d_tiled", "compute_4d_tiled",
	"create_v2", "set_threads_count",
}

func (s Symbol) String() string { return "pthreadpool_" + symbolNames[s] }

// functions are the addresses in one copy of the library.
type functions [symbolCount]unsafe.Pointer

const installAdvice = "install libpthreadpool0 (Debian, Ubuntu) or pthreadpool (Fedora), " +
	"or set PTHREADPOOL_LIBRARY to the library's path"

var errStatic = fmt.Errorf("pthreadpool: a static program cannot load the C library: "+
	"link a copy with the build tag pthreadpool_link, or link dynamically (%w)", errors.ErrUnsupported)

var loaded functions // set by a successful Load

var loadOnce = sync.OnceValue(func() (err error) {
	loaded, err = find(os.Getenv("PTHREADPOOL_LIBRARY"))
	return err
})

// Load finds the library once, by the rules that package cpthreadpool documents.
func Load() error { return loadOnce() }

// Address is that of a function in the library, or nil if it lacks it.
func Address(s Symbol) unsafe.Pointer { return loaded[s] }

// Has reports whether the library has a function.
func Has(s Symbol) bool { return loaded[s] != nil }

// Path is the file that the library was found in, or "" if it did not load or
// was linked by the pthreadpool_link tag or into a static program.
func Path() string {
	if Load() != nil || linkedByTag {
		return ""
	}
	return cFileOf(loaded[symCreate])
}

func find(setting string) (functions, error) {
	if errUnsupportedBuild != nil {
		return functions{}, errUnsupportedBuild
	}
	setting = strings.TrimSpace(setting)
	present, static := copiesInProcess(), cIsStatic()
	switch {
	case setting != "" && !static:
		found, err := openSetting(pathOfSetting(runtime.GOOS, setting), present)
		if err != nil {
			return functions{}, fmt.Errorf("pthreadpool: %w=%s: %w", ErrBadSetting, setting, err)
		}
		return found, nil
	case len(present) > 0:
		if err := present[0].check(); err != nil {
			return functions{}, fmt.Errorf("pthreadpool: the copy of the C library in %s %w", present[0].file(), err)
		}
		return present[0], nil
	case static:
		return functions{}, errStatic
	}
	var reasons []string
	for _, name := range usualNames {
		found, err := open(name, functions.check)
		if err == nil {
			return found, nil
		}
		reasons = append(reasons, err.Error())
	}
	return functions{}, fmt.Errorf("pthreadpool: the C library did not load: %s (%s)", installAdvice, strings.Join(reasons, "; "))
}

func openSetting(path string, present []functions) (functions, error) {
	found, err := open(path, func(found functions) error {
		if err := found.check(); err != nil {
			return err
		}
		if len(present) > 0 && !hasCopy(present, found[symCreate]) {
			return fmt.Errorf("is not the copy that this program already has in %s, and the two must not be mixed",
				present[0].file())
		}
		return nil
	})
	if err != nil {
		return functions{}, fmt.Errorf("%w; correct the variable or unset it", err)
	}
	return found, nil
}

func open(name string, accept func(functions) error) (functions, error) {
	library, err := cOpen(name, false)
	if err != nil {
		return functions{}, err
	}
	found := lookUp(library)
	if err := accept(found); err != nil {
		cClose(library)
		return functions{}, fmt.Errorf("%s %w", name, err)
	}
	return found, nil
}

// lookUp searches a library, or with nil the process's global symbols.
func lookUp(library unsafe.Pointer) (found functions) {
	for s := range symbolCount {
		found[s] = cLookup(library, s.String())
	}
	return found
}

func (f functions) check() error {
	if f[symCreate] == nil {
		return errors.New("is not pthreadpool: it lacks pthreadpool_create")
	}
	for s := range Parallelize1D + 1 {
		if f[s] == nil {
			return fmt.Errorf("is too old or incomplete: it lacks %v; use pthreadpool of 2021 or later", s)
		}
	}
	return nil
}
