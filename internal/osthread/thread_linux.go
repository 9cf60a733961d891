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
	mask := maskOf(nil)
	// This asks for the main thread's mask, since the calling thread may be a pinned worker.
	if err := unix.SchedGetaffinityDynamic(os.Getpid(), mask); err != nil {
		return nil, fmt.Errorf("reading the affinity mask: %w", err)
	}
	return cpusIn(mask), nil
}

// Pin confines the calling thread to the given CPUs. The goroutine must be locked to its thread.
func Pin(cpus []int) (undo func() error, err error) {
	saved := maskOf(nil)
	err = unix.SchedGetaffinityDynamic(0, saved)
	if err == nil {
		err = unix.SchedSetaffinityDynamic(0, maskOf(cpus))
	}
	if err != nil {
		return nil, fmt.Errorf("pinning the thread to CPUs %v: %w", cpus, err)
	}
	return func() error { return unix.SchedSetaffinityDynamic(0, saved) }, nil
}

func maskOf(cpus []int) unix.CPUSetDynamic {
	mask := unix.NewCPUSet(maxCPUs)
	for _, cpu := range cpus {
		mask.Set(cpu)
	}
	return mask
}

func cpusIn(mask unix.CPUSetDynamic) (cpus []int) {
	for cpu, count := 0, mask.Count(); len(cpus) < count; cpu++ {
		if mask.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	return cpus
}

// SetName names the calling thread. The goroutine must be locked to its thread.
func SetName(name string) (undo func() error, err error) {
	// Writing this file has the effect of prctl, and needs no unsafe pointer.
	const file = "/proc/thread-self/comm"
	saved, err := os.ReadFile(file)
	if err == nil {
		err = os.WriteFile(file, []byte(name), 0)
	}
	if err != nil {
		return nil, fmt.Errorf("naming the thread: %w", err)
	}
	saved = saved[:len(saved)-1] // Linux ends the name with a newline
	return func() error { return os.WriteFile(file, saved, 0) }, nil
}

// IsMain reports whether the caller is on the main thread, whose name and affinity stand for those of
// the whole process.
func IsMain() bool { return unix.Gettid() == os.Getpid() }
