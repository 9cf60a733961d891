package dropin

import (
	"errors"
	"fmt"
	"unsafe" // a handle is an opaque C pointer

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi"
)

// Check tells whether a library's loops run on Go pools. It calls use with the handle of a new pool, and
// use should have the library run some loop on that. If no loop reaches the pool, the error says why that is
// likely. Where the package defines no functions, Check does not call use, and its error wraps
// [errors.ErrUnsupported].
func Check(use func(handle unsafe.Pointer)) (err error) {
	if use == nil {
		return errors.New("dropin: use is nil")
	}
	if !definesFunctions {
		return fmt.Errorf("dropin: this build has no pthreadpool functions, which need Linux and cgo; use Lend: %w", errors.ErrUnsupported)
	}
	pool, err := pthreadpool.New(pthreadpool.WithThreads(2), pthreadpool.WithEngine(pthreadpool.EngineGo))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, pool.Close()) }()
	use(legacyabi.ConcurrentHandle(pool))
	if pool.Stats().Loops == 0 {
		return fmt.Errorf("dropin: no loop reached the pool: %s", likelyCause())
	}
	return nil
}
