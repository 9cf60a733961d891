package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryKindOfFailureCountsAndIsShown(t *testing.T) {
	if testing.Short() {
		t.Skip("it links a program for each case")
	}
	const header = `package p
		import ("os"; "testing"; "time")
		var _, _ = os.Exit, time.Sleep
		func TestGood(t *testing.T) { t.Run("part", func(t *testing.T) { t.Log("unwanted") }) }
		`
	for name, c := range map[string]struct {
		source, flag, shown string
		want                counts
	}{
		"skip":     {`func TestX(t *testing.T) { t.Skip() }`, "-v", "ok ", counts{1, 0, 1}},
		"subtest":  {`func TestX(t *testing.T) { t.Run("a", func(t *testing.T) { t.Error("wrong sum") }) }`, "-v", "wrong sum", counts{1, 1, 0}},
		"crash":    {`func TestX(*testing.T) { go panic("lost"); select {} }`, "-v", "panic: lost", counts{1, 1, 0}},
		"timeout":  {`func TestX(*testing.T) { time.Sleep(time.Hour) }`, "-run=TestX -timeout=10ms", "test timed out", counts{0, 1, 0}},
		"init":     {`func init() { os.Exit(3) }`, "-v", "exit status 3", counts{0, 1, 0}},
		"build":    {`var _ = missing`, "-v", "undefined: missing", counts{0, 1, 0}},
		"no tests": {``, "-run=None", "ran no test", counts{0, 1, 0}},
		"bad flag": {``, "-count=x", "exit status 2", counts{0, 1, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "p_test.go")
			require.NoError(t, os.WriteFile(file, []byte(header+c.source), 0o666))
			command := exec.Command("go", strings.Fields("test -json -vet=off "+c.flag)...)
			command.Args = append(command.Args, file)
			var out strings.Builder
			assert.Equal(t, c.want, run(&out, command))
			assert.Contains(t, out.String(), c.shown)
			assert.NotContains(t, out.String(), "unwanted")
		})
	}
}
