package profile

import (
	"sync"
	"time"
	"unsafe" // the two functions of Windows write through a pointer

	"golang.org/x/sys/windows"
)

// Go's clock moves in ticks on Windows, which are longer than most loops. The performance counter does not.

var (
	kernel32 = windows.NewLazySystemDLL("kernel32.dll")
	counter  = kernel32.NewProc("QueryPerformanceCounter")

	nanosecondsPerCount = sync.OnceValue(func() float64 {
		return float64(time.Second) / float64(query(kernel32.NewProc("QueryPerformanceFrequency")))
	})
	firstCount = sync.OnceValue(func() int64 { return query(counter) })
)

func query(function *windows.LazyProc) (value int64) {
	_, _, _ = function.Call(uintptr(unsafe.Pointer(&value))) // neither can fail
	return value
}

func now() time.Duration {
	first := firstCount()
	return time.Duration(float64(query(counter)-first) * nanosecondsPerCount())
}
