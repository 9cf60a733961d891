package osthread

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// NameLength is the most bytes of a thread's name that the system keeps.
const NameLength = 15

// AllowedCPUs lists the CPUs in the process's affinity mask.
func AllowedCPUs() ([]int, error) {
	var mask unix.CPUSet
	// Not the calling thread's mask: it may be a pinned worker.
	if err := unix.SchedGetaffinity(os.Getpid(), &mask); err != nil {
		return nil, fmt.Errorf("reading the affinity mask: %w", err)
	}
	var cpus []int
	for cpu := range maxCPUs {
		if mask.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	return cpus, nil
}

// Pin confines the calling thread, to which the goroutine must be locked.
func Pin(cpus []int) (undo func() error, err error) {
	var saved, mask unix.CPUSet
	for _, cpu := range cpus {
		mask.Set(cpu)
	}
	if err = unix.SchedGetaffinity(0, &saved); err == nil {
		err = unix.SchedSetaffinity(0, &mask)
	}
	if err != nil {
		return nil, fmt.Errorf("pinning the thread to CPUs %v: %w", cpus, err)
	}
	return func() error { return unix.SchedSetaffinity(0, &saved) }, nil
}

// SetName names the calling thread, to which the goroutine must be locked.
func SetName(name string) (undo func() error, err error) {
	// The file needs no unsafe pointer, unlike prctl.
	const file = "/proc/thread-self/comm"
	saved, err := os.ReadFile(file)
	if err == nil {
		err = os.WriteFile(file, []byte(name), 0)
	}
	if err != nil {
		return nil, fmt.Errorf("naming the thread: %w", err)
	}
	return func() error { return os.WriteFile(file, saved[:len(saved)-1], 0) }, nil // less the newline
}

// IsMain reports whether this is the thread whose name and affinity stand for
// the whole process.
func IsMain() bool { return unix.Gettid() == os.Getpid() }
