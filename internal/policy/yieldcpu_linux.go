package policy

import "golang.org/x/sys/unix"

// yieldCPU lets another thread have the CPU, if one is waiting for it. The call is raw, so that Go's
// monitor thread does not take the goroutine's processor meanwhile.
func yieldCPU() { _, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0) }

// seekIdleCPU sleeps for the shortest time that Linux allows, about 50 µs. Linux looks for an idle CPU for a thread
// that wakes, but leaves one that only yields where it is for milliseconds.
func seekIdleCPU() { _ = unix.Nanosleep(&unix.Timespec{Nsec: 1}, nil) }
