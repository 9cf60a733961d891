package clock

import (
	"syscall"
	"time"
	"unsafe" // the two functions of Windows write through a pointer

	"golang.org/x/sys/windows"
)

var (
	kernel32 = windows.NewLazySystemDLL("kernel32.dll")
	counter  = kernel32.NewProc("QueryPerformanceCounter").Addr()

	nanosecondsPerCount = float64(time.Second) / float64(query(kernel32.NewProc("QueryPerformanceFrequency").Addr()))
	start               = query(counter)
)

func query(function uintptr) (value int64) {
	_, _, _ = syscall.SyscallN(function, uintptr(unsafe.Pointer(&value))) // neither function can fail
	return value
}

// Now returns the time since the program began, by the performance counter.
func Now() time.Duration { return time.Duration(float64(query(counter)-start) * nanosecondsPerCount) }
