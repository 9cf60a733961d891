//go:build linux && cgo

package callstack_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pthreadpool/pthreadpool/internal/callstack"
	"github.com/pthreadpool/pthreadpool/internal/testc"
)

func TestAnyOfSeveralMarksIsSeenAcrossACallFromC(t *testing.T) {
	var inside, others bool
	callstack.AsHook(func() {
		testc.CallBack(func() {
			inside = callstack.Inside(callstack.Kernel | callstack.Hook | callstack.Operator)
			others = callstack.Inside(callstack.Kernel | callstack.Operator)
		})
	})
	assert.True(t, inside)
	assert.False(t, others)
}
