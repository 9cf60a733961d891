package pthreadpool

import (
	"errors"
	"fmt"
	"os"

	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/bridge"
	"github.com/pthreadpool/pthreadpool/internal/sched"
	"github.com/pthreadpool/pthreadpool/internal/threads"
)

// Engine says whether a pool has a C pthreadpool behind it. Both engines run
// the same scheduler and give the same results.
type Engine int

const (
	// EngineAuto is EngineNative if that can be had, and otherwise EngineGo;
	// [cpthreadpool.Load] tells why. A PTHREADPOOL_LIBRARY that is set but does
	// not load is an error. PTHREADPOOL_ENGINE=native or go in the environment
	// decides for every EngineAuto pool.
	EngineAuto Engine = iota
	// EngineNative runs kernels on the threads of a C pool, which [Pool.Lend]
	// can share with C libraries. It never falls back.
	EngineNative
	// EngineGo runs kernels on goroutines, and needs neither cgo nor the library.
	EngineGo
)

// String returns "auto", "native" or "go".
func (e Engine) String() string {
	switch e {
	case EngineAuto:
		return "auto"
	case EngineNative:
		return "native"
	case EngineGo:
		return "go"
	}
	return fmt.Sprintf("Engine(%d)", int(e))
}

// chooseEngine never returns EngineAuto.
func (c *config) chooseEngine() (Engine, error) {
	engine := c.engine
	if engine == EngineAuto {
		switch setting := os.Getenv("PTHREADPOOL_ENGINE"); setting {
		case "", "auto":
		case "native":
			engine = EngineNative
		case "go":
			engine = EngineGo
		default:
			return 0, fmt.Errorf("pthreadpool: PTHREADPOOL_ENGINE is %q: set it to native or go, or unset it", setting)
		}
	}
	if engine == EngineGo {
		return EngineGo, nil
	}
	err := cpthreadpool.Load()
	if err == nil && c.usesHooks() && !bridge.C.HasExecutor() {
		err = bridge.ErrNoExecutor
	}
	switch {
	case err == nil:
		return EngineNative, nil
	case engine == EngineAuto && !errors.Is(err, bridge.ErrBadSetting):
		return EngineGo, nil
	}
	return 0, err
}

func (c *config) usesHooks() bool { return c.hooks.Create != nil && c.threads > 1 }

func (c *config) start() (*Pool, error) {
	engine, err := c.chooseEngine()
	if err != nil {
		return nil, err
	}
	if engine == EngineNative && !c.usesHooks() {
		pool, err := bridge.C.Create(c.threads)
		if err != nil {
			return nil, err
		}
		return c.startOn(pool, false)
	}
	s := sched.New(c.threads, c.spin, c.flags)
	source, err := threads.FromCrew(s, c.hooks, c.setup, engine == EngineNative)
	if err != nil {
		return nil, err
	}
	return newPool(s, engine, source), nil
}

// startOn takes its size from the C pool, since a serial build of the library
// has one thread whatever it was asked for.
func (c *config) startOn(pool bridge.Pool, shared bool) (*Pool, error) {
	s := sched.New(pool.Threads(), c.spin, c.flags)
	source, err := threads.FromCPool(s, pool, c.setup, shared)
	if err != nil {
		return nil, err
	}
	return newPool(s, EngineNative, source), nil
}
