package profile

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/trace"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// traceOf returns a trace of work.
func traceOf(t *testing.T, work func()) []byte {
	if trace.IsEnabled() {
		t.Skip("a trace is on already")
	}
	var raw bytes.Buffer
	require.NoError(t, trace.Start(&raw))
	work()
	trace.Stop()
	return raw.Bytes()
}

func TestALoopAndEachHelperAreRegionsOfOneTask(t *testing.T) {
	pool := newPool(t, 3)
	recording := Start(pool)
	var report Report
	raw := traceOf(t, func() {
		pool.Compute1D(3, barrier(3))
		report = recording.Stop()
	})
	require.Contains(t, string(raw), report[0].Kernel)
	if testing.Short() {
		t.Skip("the go command may have to build its trace tool")
	}

	file := filepath.Join(t.TempDir(), "trace")
	require.NoError(t, os.WriteFile(file, raw, 0o600))
	events, err := exec.Command("go", "tool", "trace", "-d=parsed", file).CombinedOutput()
	require.NoError(t, err, "%s", events)
	task := regexp.MustCompile(`TaskBegin .* ID=(\d+) .*Type="pthreadpool"`).FindSubmatch(events)
	require.NotNil(t, task)
	assert.Contains(t, string(events), "TaskEnd")
	for _, kind := range []string{"RegionBegin", "RegionEnd"} {
		pattern := `G=(\d+) ` + kind + ` .*Task=` + string(task[1]) + ` Type="` + regexp.QuoteMeta(report[0].Kernel)
		regions := regexp.MustCompile(pattern).FindAllSubmatch(events, -1)
		goroutines := map[string]bool{}
		for _, region := range regions {
			goroutines[string(region[1])] = true
		}
		assert.Len(t, regions, 3, kind)
		assert.Len(t, goroutines, 3, kind)
	}
}
