package pthreadpool

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/pthreadpool/pthreadpool/internal/bubble"
	"github.com/pthreadpool/pthreadpool/internal/clib/binding"
	"github.com/pthreadpool/pthreadpool/internal/clib/loader"
	"github.com/pthreadpool/pthreadpool/internal/clib/sharing"
	"github.com/pthreadpool/pthreadpool/internal/marks"
	"github.com/pthreadpool/pthreadpool/internal/pool"
	"github.com/pthreadpool/pthreadpool/internal/sched"
)

// Engine says whether a pool has a C pthreadpool behind it. Both engines run
// the same scheduler and give the same results.
type Engine int

const (
	// EngineAuto is EngineNative if that can be had, and otherwise EngineGo; New with
	// EngineNative tells why. A PTHREADPOOL_LIBRARY that is set but does
	// not load is an error. PTHREADPOOL_ENGINE=native or go in the environment
	// decides for every EngineAuto pool.
	EngineAuto Engine = iota
	// EngineNative runs kernels on the same threads as a C pool, which [Pool.Lend]
	// hands to C libraries. It never falls back. It needs a build of the
	// library that owns its threads, so neither the serial shim nor the one on Grand
	// Central Dispatch, and in a static program a linked copy. It cannot take [WithThreadHooks].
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

// wantedEngine lets PTHREADPOOL_ENGINE decide, unless an option chose an engine.
func (c *config) wantedEngine() (Engine, error) {
	if c.engine != EngineAuto {
		return c.engine, nil
	}
	setting := os.Getenv("PTHREADPOOL_ENGINE")
	switch strings.ToLower(strings.TrimSpace(setting)) {
	case "", "auto":
		return EngineAuto, nil
	case "native":
		return EngineNative, nil
	case "go":
		return EngineGo, nil
	}
	return 0, fmt.Errorf("pthreadpool: PTHREADPOOL_ENGINE is %q: set it to native or go, or unset it", setting)
}

var errNativeHooks = errors.New("pthreadpool: the native engine runs on the C library's threads, so it cannot take thread hooks: " +
	"leave the engine at EngineAuto, and share the pool with C by legacyabi.ConcurrentHandle")

func (c *config) usesHooks() bool { return c.hooks.Create != nil && c.threads > 1 }

func (c *config) start() (p *pool.Pool, err error) {
	engine, err := c.wantedEngine()
	if err == nil {
		bubble.Outside(func() { p, err = c.startOn(engine) })
	}
	return p, err
}

func (c *config) startOn(engine Engine) (*pool.Pool, error) {
	if engine != EngineGo {
		p, unfit, err := c.startNative()
		if !unfit || engine == EngineNative {
			return p, err
		}
	}
	return pool.OnGroup(c.forScheduler(), c.hooks, c.setup)
}

// startNative also reports whether it failed for want of a C library that fits c.
func (c *config) startNative() (p *pool.Pool, unfit bool, err error) {
	if c.usesHooks() {
		return nil, true, errNativeHooks
	}
	if err := loader.Load(); err != nil {
		return nil, !errors.Is(err, loader.ErrBadSetting), err
	}
	cPool, err := sharing.Create(c.threads, new(marks.Owner))
	if err != nil {
		return nil, errors.Is(err, binding.ErrNoThreads), err
	}
	p, err = pool.OnCPool(c.forScheduler(), cPool, c.setup, false)
	return p, false, err
}

func (c *config) forScheduler() sched.Config {
	return sched.Config{Threads: c.threads, Spin: c.spin, Flags: c.flags, FollowGOMAXPROCS: c.followsGOMAXPROCS}
}
