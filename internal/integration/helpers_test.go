package integration

import (
	"sync/atomic"
	"testing"

	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func count(n *atomic.Int64, _ int) { n.Add(1) }

// eachEngineIsolated is for tests that look at the whole process, or could kill it.
func eachEngineIsolated(t *testing.T, test func(t *testing.T, engine testenv.Engine), env ...string) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		if testenv.Isolated(t, env...) {
			test(t, engine)
		}
	})
}
