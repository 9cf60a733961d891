// Package loader finds the C library pthreadpool, and the addresses of its functions.
package loader

import (
	"errors"
	"unsafe" // the library's functions are C addresses
)

// ErrBadSetting is wrapped by the errors of Load that PTHREADPOOL_LIBRARY caused.
var ErrBadSetting = errors.New("PTHREADPOOL_LIBRARY")

const installAdvice = "install libpthreadpool0 (Debian, Ubuntu) or pthreadpool (Fedora), " +
	"or set PTHREADPOOL_LIBRARY to the library's path"

// Symbol is one of the library's functions.
type Symbol int

// The symbols. linked.c lists them in the same order.
const (
	Create Symbol = iota
	Destroy
	GetThreadsCount
	Parallelize1D
	// Any of the rest may be missing: a static link drops the functions that
	// nothing calls, and only the Google fork has the last.
	Compute1D
	Compute1DTiled
	Compute2D
	Compute2DTiled
	Compute3DTiled
	Compute4DTiled
	SetThreadsCount
	symbolCount
)

var symbolNames = [symbolCount]string{
	"create", "destroy", "get_threads_count", "parallelize_1d",
	"compute_1d", "compute_1d_tiled", "compute_2d", "compute_2d_tiled", "compute_3d_tiled", "compute_4d_tiled",
	"set_threads_count",
}

func (s Symbol) String() string { return "pthreadpool_" + symbolNames[s] }

// functions holds the address of each symbol in one copy of the library.
type functions [symbolCount]unsafe.Pointer

var loaded functions // the copy in use, once Load has succeeded

// Address returns the address of a function, or nil if the library lacks it. Call Load first.
func Address(s Symbol) unsafe.Pointer { return loaded[s] }

// Has reports whether the library has a function. Call Load first.
func Has(s Symbol) bool { return loaded[s] != nil }

// IsFork reports whether the library is Google's fork. Call Load first.
func IsFork() bool { return Has(SetThreadsCount) }
