package testenv

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Patience bounds a wait for something that is sure to happen. It only turns a
// hang into a message, so no machine should be slow enough to reach it.
const Patience = 2 * time.Minute

const childVariable = "PTHREADPOOL_TEST_CHILD"

// ChildTest returns the name of the test that Rerun started this process for. It returns "" in any
// other process.
func ChildTest() string { return os.Getenv(childVariable) }

// Rerun runs the current test again in a process of its own, with env added to the environment. If
// prefix is not empty, it is a command such as taskset that starts the process. If
// PTHREADPOOL_TEST_EXEC is set, it names an emulator or loader to run the test binary with.
func Rerun(t *testing.T, prefix []string, env ...string) (output string, err error) {
	t.Helper()
	parts := strings.Split(t.Name(), "/")
	for n, part := range parts {
		parts[n] = "^" + regexp.QuoteMeta(part) + "$"
	}
	words := slices.Concat(prefix, strings.Fields(os.Getenv("PTHREADPOOL_TEST_EXEC")), []string{
		os.Args[0], "-test.v", "-test.run=" + strings.Join(parts, "/"), "-test.timeout=" + Patience.String(),
		"-test.short=" + strconv.FormatBool(testing.Short()),
	})
	// The child's own -test.timeout does not cover a hang during package initialisation.
	ctx, cancel := context.WithTimeout(t.Context(), Patience+10*time.Second)
	defer cancel()
	child := exec.CommandContext(ctx, words[0], words[1:]...)
	// The race detector would otherwise sleep for a second at exit.
	child.Env = slices.Concat(os.Environ(), []string{childVariable + "=" + t.Name(), "GORACE=atexit_sleep_ms=0"}, env)
	out, err := child.CombinedOutput()
	return string(out), err
}

// Isolated gives a test a process of its own. In the original process, it runs the test again with
// Rerun, fails unless the test passes there, and returns false. In the new process it returns true,
// and the test should go on.
func Isolated(t *testing.T, env ...string) bool { return IsolatedBehind(t, nil, env...) }

// IsolatedBehind is like Isolated, but starts the new process through a command such as taskset.
func IsolatedBehind(t *testing.T, prefix []string, env ...string) bool {
	t.Helper()
	if ChildTest() == t.Name() {
		return true
	}
	output, err := Rerun(t, prefix, env...)
	require.NoError(t, err, output)
	if strings.Contains(output, "--- SKIP: "+t.Name()+" ") {
		t.Skip(output)
	}
	require.Contains(t, output, "--- PASS: "+t.Name()+" ")
	return false
}

// NeedHost skips a test that cannot work under an emulator, and says why.
func NeedHost(t *testing.T, why string) {
	if strings.Contains(os.Getenv("PTHREADPOOL_TEST_EXEC"), "qemu") {
		t.Skip("under an emulator, " + why)
	}
}

// Await polls until done reports true. It fails the test if that takes half of Patience.
func Await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience / 2); !done(); time.Sleep(time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting until %s", what)
	}
}

// Stacks dumps all goroutines.
func Stacks() string {
	buffer := make([]byte, 1<<22)
	return string(buffer[:runtime.Stack(buffer, true)])
}

// SleepingWorkers counts the workers of all pools that are blocked in their sleep.
func SleepingWorkers() (count int) {
	for stack := range strings.SplitSeq(Stacks(), "\n\n") {
		if strings.Contains(stack, "[chan receive") && strings.Contains(stack, "(*worker).sleep") {
			count++
		}
	}
	return count
}
