package cthread_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// A timer that is always set would hide deadlocks. The program is built without cgo, since
// Go never reports a deadlock in one that has it.
func TestGoStillReportsADeadlock(t *testing.T) {
	if os.Getenv("PTHREADPOOL_TEST_EXEC") != "" {
		t.Skip("the program is run directly, with no emulator or loader in front")
	}
	program := filepath.Join(t.TempDir(), "program.exe")
	build := exec.Command("go", "build", "-o", program, "./testdata/deadlock")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)

	ctx, cancel := context.WithTimeout(t.Context(), testenv.Patience/2)
	defer cancel()
	for _, use := range []string{"import", "default", "named", "inference"} {
		run := exec.CommandContext(ctx, program, use)
		run.Env = append(os.Environ(), "PTHREADPOOL_ENGINE=", "GOMAXPROCS=4")
		output, _ = run.CombinedOutput()
		require.Contains(t, string(output), "all goroutines are asleep", use)
	}
}
