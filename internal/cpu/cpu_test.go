package cpu

import (
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/sys/cpu"
)

// These are variables so that the compiler cannot do the arithmetic itself.
var smallestNormal, denormal, half, huge float32 = 0x1p-126, 0x1p-130, 0.5, 0x1p30

func hasFlushMode() bool {
	return slices.Contains([]string{"amd64", "386", "arm64"}, runtime.GOARCH) || runtime.GOARCH == "arm" && cpu.ARM.HasVFP
}

// Go's emulated arithmetic keeps denormals in every mode.
func isSoftFloat() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool {
		return s.Key == "GOARM" && s.Value == "5" || (s.Key == "GOARM" || s.Key == "GO386") && strings.HasSuffix(s.Value, "softfloat")
	})
}

func assertMode(t *testing.T, disabled bool) {
	t.Helper()
	inMode := disabled && hasFlushMode()
	assert.Equal(t, inMode, CurrentFloatMode() != 0)
	flushes := inMode && !isSoftFloat()
	assert.Equal(t, flushes, math.Float32bits(smallestNormal*half) == 0, "results")
	assert.Equal(t, flushes, math.Float32bits(denormal*huge) == 0, "inputs")
}

func TestAModeNestsAndRestores(t *testing.T) {
	runtime.LockOSThread() // so that the last check sees the thread that flushed
	defer runtime.UnlockOSThread()
	assertMode(t, false)
	outer := SetFloatMode(FlushDenormals)
	assertMode(t, true)
	SetFloatMode(FlushDenormals).Restore()
	assertMode(t, true)
	plain := SetFloatMode(0)
	assertMode(t, false)
	plain.Restore()
	assertMode(t, true)
	outer.Restore()
	assertMode(t, false)
}

func TestOtherGoroutinesKeepTheirDenormals(t *testing.T) {
	defer SetFloatMode(FlushDenormals).Restore()
	done := make(chan struct{})
	go func() {
		defer close(done)
		assertMode(t, false)
	}()
	<-done
	assertMode(t, true)
}

func BenchmarkCurrentFloatMode(b *testing.B) {
	for b.Loop() {
		CurrentFloatMode()
	}
}
