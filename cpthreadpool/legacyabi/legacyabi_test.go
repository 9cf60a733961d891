//go:build unix && cgo

package legacyabi_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// Each line has a loop's name, the calls of its kernel, and how many of the 7*5*4*3 cells it marked
// exactly once.
const loops = `1d 7/420
1d_tiled 3/420
2d 35/420
2d_tiled 3/420
3d_tiled 18/420
4d_tiled 36/420
empty 0/0
nested 28/0
`

func TestUnportedC(t *testing.T) {
	run := testenv.BuildProgram(t, "./testdata/client")
	expect := func(t *testing.T, scenario string, threads int, env ...string) {
		output, err := run(env, scenario)
		require.NoError(t, err, output)
		flushed := threads
		if runtime.GOARCH == "386" { // where C computes on the x87, which has no such mode
			flushed = 0
		}
		assert.Equal(t, fmt.Sprintf("threads %d, flushed %d\n%s", threads, flushed, loops), output)
	}
	t.Run("serial", func(t *testing.T) {
		expect(t, "null", 1)
	})
	t.Run("no library", func(t *testing.T) {
		expect(t, "created", 3, "PTHREADPOOL_LIBRARY=/no/such/library.so")
		expect(t, "handle", 3, "PTHREADPOOL_ENGINE=go")
	})
	t.Run("parallel", func(t *testing.T) {
		testenv.NeedNative(t)
		expect(t, "created", 3)
		expect(t, "handle", 3, "PTHREADPOOL_ENGINE=native")
		expect(t, "lent", 3, "PTHREADPOOL_ENGINE=native")
	})
	for scenario, message := range map[string]string{
		"zero tile": "pthreadpool: legacy_pthreadpool_compute_2d_tiled: tile_j is 0",
		"overflow":  "pthreadpool: legacy_pthreadpool_compute_2d: range_j makes the tile count overflow",
	} {
		output, err := run(nil, scenario)
		require.Error(t, err)
		assert.Contains(t, output, message)
	}
}
