package profile

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/trace"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// traceOf returns the file of a trace.
func traceOf(t *testing.T, work func()) string {
	if trace.IsEnabled() {
		t.Skip("a trace is on already")
	}
	file, err := os.Create(filepath.Join(t.TempDir(), "trace"))
	require.NoError(t, err)
	require.NoError(t, trace.Start(file))
	work()
	trace.Stop()
	require.NoError(t, file.Close())
	return file.Name()
}

func TestALoopAndEachHelperAreRegionsOfOneTask(t *testing.T) {
	pool := newPool(t, 3)
	recording := Start(pool)
	var report Report
	file := traceOf(t, func() {
		pool.Compute1D(3, barrier(3))
		report = recording.Stop()
	})
	raw, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Contains(t, string(raw), report[0].Kernel)
	if testing.Short() {
		t.Skip("the go command may have to build its trace tool")
	}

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
