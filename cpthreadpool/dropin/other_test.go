//go:build !linux || !cgo

package dropin_test

import (
	"errors"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool/cpthreadpool/dropin"
)

func TestCheckSaysThatNothingIsDefined(t *testing.T) {
	require.ErrorIs(t, dropin.Check(func(unsafe.Pointer) { t.Error("use was called") }), errors.ErrUnsupported)
}
