//go:build !linux

package osthread

import (
	"errors"
	"fmt"
)

// NameLength is the most bytes of a thread's name that Linux keeps.
const NameLength = 15

var errNoAffinity = fmt.Errorf("CPU affinity needs Linux: %w", errors.ErrUnsupported)

// AllowedCPUs is unsupported here.
func AllowedCPUs() ([]int, error) { return nil, errNoAffinity }

// Pin is unsupported here.
func Pin([]int) (undo func() error, err error) { return nil, errNoAffinity }

// SetName does nothing here: a name is only an aid to debugging.
func SetName(string) (undo func() error, err error) { return func() error { return nil }, nil }

// MayEnd is always true here, where threads are neither named nor pinned.
func MayEnd() bool { return true }
