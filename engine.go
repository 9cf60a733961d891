package pthreadpool

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/clib"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/pool"
	"github.com/pthreadpool/pthreadpool/internal/sched"
)

// Engine says whether a pool has a C pthreadpool behind it. Both engines run
// the same scheduler and give the same results.
type Engine int

const (
	// EngineAuto is EngineNative if that can be had, and otherwise EngineGo;
	// cpthreadpool.Load tells why. A PTHREADPOOL_LIBRARY that is set but does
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
		switch setting := os.Getenv("PTHREADPOOL_ENGINE"); strings.ToLower(strings.TrimSpace(setting)) {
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
	err := clib.Load()
	if err == nil && c.usesHooks() && !clib.HasExecutor() {
		err = clib.ErrNoExecutor
	}
	switch {
	case err == nil:
		return EngineNative, nil
	case engine == EngineAuto && !errors.Is(err, clib.ErrBadSetting):
		return EngineGo, nil
	}
	return 0, err
}

func (c *config) usesHooks() bool { return c.hooks.Create != nil && c.threads > 1 }

func (c *config) start() (p *pool.Pool, err error) {
	bubble.Outside(func() { p, err = c.startHere() })
	return p, err
}

func (c *config) startHere() (*pool.Pool, error) {
	engine, err := c.chooseEngine()
	if err != nil {
		return nil, err
	}
	if engine == EngineGo || c.usesHooks() {
		return pool.OnGroup(c.forScheduler(), c.hooks, c.setup, engine == EngineNative)
	}
	cPool, err := clib.Create(c.threads, new(marks.Owner))
	if err != nil {
		return nil, err
	}
	return pool.OnCPool(c.forScheduler(), cPool, c.setup, false)
}

func (c *config) forScheduler() sched.Config {
	return sched.Config{Threads: c.threads, Spin: c.spin, Flags: c.flags, FollowGOMAXPROCS: c.followsGOMAXPROCS}
}
