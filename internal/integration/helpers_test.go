package integration

import (
	"sync/atomic"
	"testing"

	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func count(n *atomic.Int64, _ int) { n.Add(1) }

// eachEngineIsolated runs a subtest for each engine, in a process of its own. It is for tests that
// look at the whole process, or could crash it.
func eachEngineIsolated(t *testing.T, test func(t *testing.T, engine testenv.Engine), env ...string) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		if testenv.Isolated(t, env...) {
			test(t, engine)
		}
	})
}

// mostLoans returns how many loans of one pool can overlap. That depends on which C library is
// loaded.
func mostLoans() int {
	if testenv.IsFork() {
		return 1
	}
	return 8
}
