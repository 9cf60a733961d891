package integration

import (
	"os"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// The manual tells users to put this name in their own tests, so it must not change.
const poolGoroutine = "github.com/pthreadpool/pthreadpool/internal/background.Run"

func TestTheGoleakRecipeIgnoresIdlePoolsAndNothingElse(t *testing.T) {
	eachEngineIsolated(t, func(t *testing.T, engine testenv.Engine) {
		goleak.VerifyNone(t) // importing the package starts nothing
		t.Setenv("PTHREADPOOL_ENGINE", engine.Kind.String())
		recipe := goleak.IgnoreAnyFunction(poolGoroutine)
		pp.Default()
		goleak.VerifyNone(t, recipe)
		testenv.RequireWorks(t, pp.Default())
		require.Error(t, goleak.Find())
		goleak.VerifyNone(t, recipe)

		engine.New(8, pp.WithThreadName("named"))
		if engine.Kind == pp.EngineGo {
			engine.New(3, new(host).option())
		}
		if engine.Kind == pp.EngineNative {
			require.NoError(t, pp.Default().Lend(func(unsafe.Pointer) {}))
		}
		goleak.VerifyNone(t, recipe)

		leaked := make(chan struct{})
		defer close(leaked)
		pp.Default().Do(func() {}, func() { go func() { <-leaked }() })
		require.Error(t, goleak.Find(recipe), "a goroutine that a kernel leaks is still found")
	}, "PTHREADPOOL_THREADS=3")
}

func TestTheManualHasTheGoleakRecipe(t *testing.T) {
	manual, err := os.ReadFile("../../doc.go")
	require.NoError(t, err)
	require.Contains(t, string(manual), `goleak.IgnoreAnyFunction("`+poolGoroutine+`")`)
}
