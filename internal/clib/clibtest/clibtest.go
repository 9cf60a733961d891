// Package clibtest has what the tests of the packages beside it share.
package clibtest

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"unsafe" // a pthreadpool_t is an opaque C pointer

	"github.com/stretchr/testify/require"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// StandIn builds testdata/standin.c as a shared library. Unlike testenv.BuildLibrary, it does
// not call Load, so the test can still choose which library that finds.
func StandIn(t *testing.T, macros ...string) (path string) {
	path = filepath.Join(t.TempDir(), "libother.so")
	words := slices.Concat(strings.Fields(cmp.Or(os.Getenv("CC"), "cc")), macros,
		[]string{"-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-pthread", "-o", path, "../testdata/standin.c"})
	output, err := exec.Command(words[0], words[1:]...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return path
}

// Isolated is testenv.Isolated with no library or engine chosen.
func Isolated(t *testing.T) bool {
	testenv.NeedDlopen(t)
	return testenv.Isolated(t, "PTHREADPOOL_ENGINE=", "PTHREADPOOL_LIBRARY=")
}

// RequireLends checks that C loops run in several loans of pool.
func RequireLends(t *testing.T, pool *pp.Pool) {
	var ran atomic.Int32
	for range 3 {
		require.NoError(t, pool.Lend(func(handle unsafe.Pointer) {
			require.NoError(t, cpthreadpool.FromHandle(handle).Parallelize1D(10, func(int) { ran.Add(1) }, 0))
		}))
	}
	require.EqualValues(t, 30, ran.Load())
}
