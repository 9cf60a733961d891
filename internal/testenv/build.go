package testenv

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// BuildProgram builds a Go program that uses cgo. It returns a function that runs the program, with
// env added to the environment.
func BuildProgram(t *testing.T, pkg string) (run func(env []string, args ...string) (output string, err error)) {
	NeedCgo(t)
	program := filepath.Join(t.TempDir(), "program")
	output, err := exec.Command("go", "build", "-o", program, pkg).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return func(env []string, args ...string) (string, error) {
		words := slices.Concat(strings.Fields(os.Getenv("PTHREADPOOL_TEST_EXEC")), []string{program}, args)
		ctx, cancel := context.WithTimeout(t.Context(), Patience/2)
		defer cancel()
		command := exec.CommandContext(ctx, words[0], words[1:]...)
		command.Env = append(os.Environ(), env...)
		output, err := command.CombinedOutput()
		return string(output), err
	}
}

// BuildLibrary builds a shared library that exports functions which do nothing.
func BuildLibrary(t *testing.T, functions ...string) (path string) {
	NeedCgo(t)
	path = filepath.Join(t.TempDir(), "library.so")
	compiler := strings.Fields(cmp.Or(os.Getenv("CC"), "cc"))
	compile := exec.Command(compiler[0], append(compiler[1:], "-shared", "-fPIC", "-o", path, "-xc", "-")...)
	compile.Stdin = strings.NewReader("void " + strings.Join(functions, "(void) {}\nvoid ") + "(void) {}\n")
	output, err := compile.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return path
}
