//go:build cgo && linux && !pthreadpool_link

package legacyabi_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi/internal/cloops"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func TestCreateLeavesTheLibraryAloneOnTheGoEngine(t *testing.T) {
	if testenv.ChildTest() == "" {
		testenv.NeedNative(t) // which loads the library
	}
	if !testenv.Isolated(t, "PTHREADPOOL_ENGINE= Go ") {
		return
	}
	handle := cloops.Create(3)
	onThreads(handle, 3, func() {})
	cloops.Destroy(handle)
	cloops.Destroy(nil)
	mapped, err := os.ReadFile("/proc/self/maps")
	require.NoError(t, err)
	assert.NotContains(t, string(mapped), "libpthreadpool")
}
