package osthread

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestAMaskHoldsCPUsPast1024(t *testing.T) {
	cpus := []int{0, 63, 64, 1023, 1024, 8191, maxCPUs - 1}
	assert.Equal(t, cpus, cpusIn(maskOf(cpus)))
}

func TestPinAndUndo(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	current := func() []int {
		mask := maskOf(nil)
		require.NoError(t, unix.SchedGetaffinityDynamic(0, mask))
		return cpusIn(mask)
	}
	all, err := AllowedCPUs()
	require.NoError(t, err)
	require.Len(t, all, runtime.NumCPU())

	last := all[len(all)-1:]
	undo, err := Pin(last)
	require.NoError(t, err)
	assert.Equal(t, last, current())
	require.NoError(t, undo())
	assert.Equal(t, all, current())
}
