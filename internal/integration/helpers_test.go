package integration

import (
	"sync/atomic"
	"testing"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func count(n *atomic.Int64, _ int) { n.Add(1) }

type poolMaker func(threads int, options ...pp.Option) *pp.Pool

// eachThreadSource runs a subtest for each way in which this module gets its workers.
func eachThreadSource(t *testing.T, test func(t *testing.T, newPool poolMaker)) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) { test(t, engine.New) })
	t.Run("executor", func(t *testing.T) {
		test(t, func(threads int, options ...pp.Option) *pp.Pool { return testenv.OnExecutor(t, threads, options...) })
	})
}

func eachThreadSourceIsolated(t *testing.T, test func(t *testing.T, newPool poolMaker), env ...string) {
	eachThreadSource(t, func(t *testing.T, newPool poolMaker) {
		if testenv.Isolated(t, env...) {
			test(t, newPool)
		}
	})
}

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
	if testenv.HasExecutor() {
		return 1
	}
	return 8
}
