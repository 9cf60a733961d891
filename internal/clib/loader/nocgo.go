//go:build !cgo || !unix

package loader

import (
	"errors"
	"fmt"
)

var errUnsupportedBuild = fmt.Errorf("pthreadpool: the C library needs a Unix program built with cgo: "+
	"build with CGO_ENABLED=1 and a C compiler, and %s (%w)", installAdvice, errors.ErrUnsupported)

// Load always fails in this build.
func Load() error { return errUnsupportedBuild }

// Path is empty in this build.
func Path() string { return "" }

// WarnOfSecondCopy does nothing in this build.
func WarnOfSecondCopy() {}

// IsStaticProgram is false in this build, which does not ask.
func IsStaticProgram() bool { return false }
