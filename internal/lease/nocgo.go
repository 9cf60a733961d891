//go:build !cgo || !unix

package lease

import (
	"errors"

	"github.com/pthreadpool/pthreadpool/internal/clib/sharing"
	"github.com/pthreadpool/pthreadpool/internal/sched"
	"github.com/pthreadpool/pthreadpool/internal/threads"
)

// Lease does not exist in this build, which has no C pools.
type Lease struct{}

// New is never called in this build.
func New(*sched.Scheduler, *sharing.Pool, threads.Setup, bool) (*Lease, error) {
	return nil, errors.ErrUnsupported
}

// Borrow is never called in this build.
func (*Lease) Borrow() <-chan struct{} { return nil }

// Return is never called in this build.
func (*Lease) Return() {}

// ExcludesCallingThread is never called in this build.
func (*Lease) ExcludesCallingThread() bool { return true }

// Close is never called in this build.
func (*Lease) Close() error { return nil }
