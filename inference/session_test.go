package inference_test

import (
	"context"
	"io"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/inference"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

type runFunc = func(ctx context.Context, name string, pool *pthreadpool.Pool) error

// graphOf makes an operator from each line, which has its name and then the names of its inputs.
func graphOf(run runFunc, lines ...string) (operators []inference.Operator) {
	for _, line := range lines {
		words := strings.Fields(line)
		operators = append(operators, inference.Operator{Name: words[0], After: words[1:],
			Run: func(ctx context.Context, pool *pthreadpool.Pool) error { return run(ctx, words[0], pool) }})
	}
	return operators
}

func nothing(context.Context, string, *pthreadpool.Pool) error { return nil }

func newSession(t *testing.T, options inference.Options, operators []inference.Operator) *inference.Session {
	session, err := inference.NewSession(options, operators)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, session.Close()) })
	return session
}

func eachMode(t *testing.T, test func(t *testing.T, options inference.Options)) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		for name, mode := range map[string]inference.Mode{"sequential": inference.Sequential, "parallel": inference.Parallel} {
			t.Run(name, func(t *testing.T) {
				test(t, inference.Options{IntraOpThreads: 2, InterOpThreads: 3, Mode: mode,
					IntraOp: []pthreadpool.Option{pthreadpool.WithEngine(engine.Kind)}})
			})
		}
	})
}

func TestOperatorsRunOnceAfterTheirInputs(t *testing.T) {
	lines := []string{"sum left right", "input", "other", "left input", "right input input"}
	eachMode(t, func(t *testing.T, options inference.Options) {
		var mu sync.Mutex
		var order []string
		session := newSession(t, options, graphOf(func(_ context.Context, name string, pool *pthreadpool.Pool) error {
			var tiles atomic.Int32
			pthreadpool.LegacyCompute1D(pool, func(n *atomic.Int32, _ int) { n.Add(1) }, &tiles, 100)
			assert.EqualValues(t, 100, tiles.Load())
			mu.Lock()
			defer mu.Unlock()
			order = append(order, name)
			if pool.Engine() == pthreadpool.EngineNative {
				return pool.Lend(func(unsafe.Pointer) {})
			}
			return nil
		}, lines...))
		for range 50 {
			order = nil
			require.NoError(t, session.Run(t.Context()))
			if options.Mode == inference.Sequential {
				require.Equal(t, []string{"input", "left", "right", "sum", "other"}, order)
			}
			require.Len(t, order, len(lines))
			for _, line := range lines {
				words := strings.Fields(line)
				require.Subset(t, order[:slices.Index(order, words[0])], words[1:])
			}
		}
	})
}

// together makes a graph with three independent operators, a, b and c, each of which waits until all
// three have started. Every operator but the first calls then.
func together(then runFunc) []inference.Operator {
	var arrived sync.WaitGroup
	return graphOf(func(ctx context.Context, name string, pool *pthreadpool.Pool) error {
		if name == "first" {
			arrived.Add(3)
			return nil
		}
		if name != "last" {
			arrived.Done()
			arrived.Wait()
		}
		return then(ctx, name, pool)
	}, "first", "a first", "b first", "c first", "last a b c")
}

var threeAtOnce = inference.Options{InterOpThreads: 3, Mode: inference.Parallel}

func TestIndependentOperatorsOverlap(t *testing.T) {
	var tiles atomic.Int32
	session := newSession(t, threeAtOnce, together(func(_ context.Context, _ string, pool *pthreadpool.Pool) error {
		pool.Compute1D(10, func(int) { tiles.Add(1) })
		return nil
	}))
	for range 100 {
		require.NoError(t, session.Run(t.Context()))
	}
	assert.EqualValues(t, 100*4*10, tiles.Load())
}

func TestAFailureCancelsAndAwaitsTheRunningOperators(t *testing.T) {
	for _, fail := range []func() error{
		func() error { return io.EOF },
		func() error { panic(io.EOF) },
		func() error { runtime.Goexit(); return nil },
	} {
		for _, failing := range []string{"a", "b", "c"} {
			var ended atomic.Int32
			session := newSession(t, threeAtOnce, together(func(ctx context.Context, name string, _ *pthreadpool.Pool) error {
				if name == failing {
					return fail()
				}
				<-ctx.Done()
				ended.Add(1)
				return ctx.Err()
			}))
			for round := 1; round <= 2; round++ { // the second round shows that the workers survived the first
				var run sync.WaitGroup
				run.Go(func() {
					var err error
					panicked := testenv.PanicOf(func() { err = session.Run(t.Context()) })
					if panicked != nil {
						err = panicked
					}
					assert.Regexp(t, "EOF|Goexit", err)
				})
				run.Wait()
				assert.EqualValues(t, 2*round, ended.Load())
			}
		}
	}
}

func TestTheFirstErrorPanicOrCancellationStopsARun(t *testing.T) {
	eachMode(t, func(t *testing.T, options inference.Options) {
		var middle func()
		var result error
		session := newSession(t, options, graphOf(func(_ context.Context, name string, _ *pthreadpool.Pool) error {
			assert.Equal(t, "middle", name)
			middle()
			return result
		}, "middle", "last middle"))

		middle, result = func() {}, io.EOF
		err := session.Run(t.Context())
		require.ErrorIs(t, err, io.EOF)
		require.ErrorContains(t, err, `operator "middle"`)

		middle = func() { panic("operator") }
		var panicked *pthreadpool.PanicError
		require.ErrorAs(t, testenv.PanicOf(func() { _ = session.Run(t.Context()) }), &panicked)

		ctx, cancel := context.WithCancel(t.Context())
		middle, result = cancel, nil
		assert.Equal(t, context.Canceled, session.Run(ctx))
		middle = nil
		assert.Equal(t, context.Canceled, session.Run(ctx))
	})
}

func TestCloseInsideOperators(t *testing.T) {
	var session *inference.Session
	session = newSession(t, threeAtOnce, together(func(context.Context, string, *pthreadpool.Pool) error { return session.Close() }))
	require.NoError(t, session.Run(t.Context()))
	require.ErrorContains(t, session.Run(t.Context()), "closed")
}

func TestBadGraphsNameTheOperators(t *testing.T) {
	for message, operators := range map[string][]inference.Operator{
		"cycle: b after c after d after b":          graphOf(nothing, "a b", "b c", "c d", "d b"),
		"cycle: a after a":                          graphOf(nothing, "a a"),
		`"a" comes after "z", which does not exist`: graphOf(nothing, "a z"),
		`two operators are named "a"`:               graphOf(nothing, "a", "a"),
		`"a" has no Run function`:                   {{Name: "a"}},
		"operators[0] has no Name":                  {{}},
	} {
		_, err := inference.NewSession(inference.Options{}, operators)
		require.ErrorContains(t, err, message)
	}
}

func TestAPanicNamesItsOperatorAndKeepsItsValueAndStack(t *testing.T) {
	eachMode(t, func(t *testing.T, options inference.Options) {
		for _, inKernel := range []bool{false, true} {
			session := newSession(t, options, graphOf(func(_ context.Context, name string, pool *pthreadpool.Pool) error {
				if name == "conv1" && inKernel {
					pool.Do(explode, explode)
				} else if name == "conv1" {
					explode()
				}
				return nil
			}, "input", "conv1", "last conv1"))
			panicked := testenv.PanicErrorOf(t, func() { _ = session.Run(t.Context()) })
			assert.Same(t, io.EOF, panicked.Value)
			assert.Regexp(t, `(?s)^goroutine \d+ .*inference_test.explode`, string(panicked.Stack))
			assert.Equal(t, 1, strings.Count(panicked.Error(), `operator "conv1"`))
		}
	})
}

func explode() { panic(io.EOF) }

func TestANilOrZeroSessionIsAnError(t *testing.T) {
	var session *inference.Session
	require.ErrorContains(t, session.Run(t.Context()), "session is nil")
	require.ErrorContains(t, session.Close(), "session is nil")
	require.ErrorContains(t, new(inference.Session).Run(t.Context()), "NewSession")
	assert.Nil(t, session.IntraOp())
	for _, env := range []*inference.Environment{nil, {}} {
		assert.Nil(t, env.IntraOp())
		require.NoError(t, env.Close())
	}
}

func TestIntraOpIsThePoolThatOperatorsGet(t *testing.T) {
	eachMode(t, func(t *testing.T, options inference.Options) {
		var got *pthreadpool.Pool
		operators := graphOf(func(_ context.Context, _ string, pool *pthreadpool.Pool) error { got = pool; return nil }, "a")
		env, _ := watchedEnvironment(t, options)
		for _, session := range []*inference.Session{newSession(t, options, operators), sessionOn(t, env, options.Mode, operators)} {
			require.NoError(t, session.Run(t.Context()))
			assert.Same(t, got, session.IntraOp())
		}
		assert.Same(t, got, env.IntraOp())
	})
}

func TestInterOpWorkersCarryTheLabelsOfTheirRunAlone(t *testing.T) {
	labelled := func() string {
		var profile strings.Builder
		require.NoError(t, pprof.Lookup("goroutine").WriteTo(&profile, 1))
		return strings.Join(regexp.MustCompile(`# labels: .*`).FindAllString(profile.String(), -1), "\n")
	}
	var session *inference.Session
	var seen sync.Map
	pprof.Do(t.Context(), pprof.Labels("request", "maker"), func(context.Context) {
		session = newSession(t, threeAtOnce, together(func(_ context.Context, name string, _ *pthreadpool.Pool) error {
			seen.Store(labelled(), name)
			return nil
		}))
	})
	require.NoError(t, session.Run(pprof.WithLabels(t.Context(), pprof.Labels("request", "run"))))
	var all string
	for labels := range seen.Range {
		all += labels.(string)
	}
	assert.Contains(t, all, `"request":"run"`)
	testenv.Await(t, "no goroutine has a label", func() bool { return labelled() == "" })
}

func TestWorkersReachTheLastOfManyWaitingRuns(t *testing.T) {
	type gateKey struct{}
	session := newSession(t, threeAtOnce, graphOf(func(ctx context.Context, _ string, _ *pthreadpool.Pool) error {
		ctx.Value(gateKey{}).(func())()
		return nil
	}, "a", "b", "c"))
	var runs sync.WaitGroup
	start := func(operator func()) {
		runs.Go(func() { assert.NoError(t, session.Run(context.WithValue(t.Context(), gateKey{}, operator))) })
	}
	var begun atomic.Int32
	release := make(chan struct{})
	for range 2000 {
		start(func() { begun.Add(1); <-release })
	}
	testenv.Await(t, "every caller and worker is in an operator", func() bool { return begun.Load() == 2000+2 })
	start(testenv.NewOverlap(3).Tile)
	close(release)
	runs.Wait()
	assert.EqualValues(t, 3*2000, begun.Load())
}

func TestARunFailsIfItsLastOperatorsLoopWasStopped(t *testing.T) {
	for _, mode := range []inference.Mode{inference.Sequential, inference.Parallel} {
		ctx, cancel := context.WithCancel(t.Context())
		session, err := inference.NewSession(inference.Options{Mode: mode}, []inference.Operator{{
			Name: "last",
			Run: func(ctx context.Context, intraOp *pthreadpool.Pool) error {
				intraOp.WithContext(ctx).Compute1D(1000, func(int) { cancel() })
				return nil
			},
		}})
		require.NoError(t, err)
		require.ErrorIs(t, session.Run(ctx), context.Canceled)
		require.NoError(t, session.Close())
	}
}
