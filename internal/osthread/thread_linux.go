package osthread

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"unsafe" // prctl takes the address of a name

	"golang.org/x/sys/unix"

	"github.com/pthreadpool/pthreadpool/internal/clib/cthread"
)

// NameLength is the most bytes of a thread's name that the system keeps.
const NameLength = 15

// AllowedCPUs lists the CPUs that any thread of the process may run on, or that OpenMP has set aside
// for its own. No one thread's mask will do: OpenMP pins the main thread, and the caller may be a pinned worker.
func AllowedCPUs() ([]int, error) {
	all, err := affinityOf(callingThread)
	if err != nil {
		return nil, fmt.Errorf("reading the affinity mask: %w", err)
	}
	for _, cpu := range cthread.OpenMPCPUs() {
		all.Set(cpu)
	}
	for mask := range masksOfThreads {
		for word := range all {
			all[word] |= mask[word]
		}
	}
	return cpusIn(all), nil
}

// masksOfThreads yields the mask of the main thread and then, where /proc is mounted, of every thread.
func masksOfThreads(yield func(unix.CPUSetDynamic) bool) {
	yieldFor := func(thread int) bool {
		mask, err := affinityOf(thread)
		return err != nil || yield(mask) // a thread may just have ended
	}
	if !yieldFor(os.Getpid()) {
		return
	}
	entries, _ := os.ReadDir("/proc/self/task")
	for _, entry := range entries {
		thread, _ := strconv.Atoi(entry.Name())
		if !yieldFor(thread) {
			return
		}
	}
}

// callingThread stands for the id of that thread in system calls.
const callingThread = 0

func affinityOf(thread int) (unix.CPUSetDynamic, error) {
	mask := maskOf(nil)
	return mask, unix.SchedGetaffinityDynamic(thread, mask)
}

// Pin confines the calling thread to the given CPUs. The goroutine must be locked to its thread.
//
// Undo gives the thread its old CPUs, unless the process has been moved meanwhile, as by taskset -a. It
// assumes such a move if this thread's mask has changed, or if every thread now has the pinned mask.
func Pin(cpus []int) (undo func() error, err error) {
	pinned := maskOf(cpus)
	own, err := affinityOf(callingThread)
	if err == nil {
		err = unix.SchedSetaffinityDynamic(callingThread, pinned)
	}
	if err != nil {
		return nil, fmt.Errorf("pinning the thread to CPUs %v: %w", cpus, err)
	}
	return func() error {
		now, err := affinityOf(callingThread)
		if err != nil || !slices.Equal(now, pinned) || allThreadsHave(pinned) {
			return err
		}
		return unix.SchedSetaffinityDynamic(callingThread, own)
	}, nil
}

func allThreadsHave(mask unix.CPUSetDynamic) bool {
	for other := range masksOfThreads {
		if !slices.Equal(other, mask) {
			return false
		}
	}
	return true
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
	var saved, wanted threadName
	copy(wanted[:NameLength], name)
	err = cmp.Or(saved.prctl(unix.PR_GET_NAME), wanted.prctl(unix.PR_SET_NAME))
	if err != nil {
		return nil, fmt.Errorf("naming the thread: %w", err)
	}
	return func() error { return saved.prctl(unix.PR_SET_NAME) }, nil
}

// threadName is a name with a NUL after it.
type threadName [NameLength + 1]byte

func (name *threadName) prctl(option uintptr) error {
	_, _, errno := unix.Syscall(unix.SYS_PRCTL, option, uintptr(unsafe.Pointer(name)), 0)
	if errno != 0 {
		return errno
	}
	return nil
}

// MayEnd reports whether the calling thread can be renamed, pinned and ended without harm to the rest
// of the program. The main thread's name and affinity stand for those of the process. A child process
// that has Pdeathsig is killed when the thread that started it ends.
func MayEnd() bool { return !isMain() && !hasChildProcess() }

func isMain() bool { return unix.Gettid() == os.Getpid() }

// hasChildProcess asks about the calling thread's own children. It neither waits for one nor reaps it.
func hasChildProcess() bool {
	const options = unix.WEXITED | unix.WNOHANG | unix.WNOWAIT | unix.WALL | unix.WNOTHREAD
	var info unix.Siginfo
	return unix.Waitid(unix.P_ALL, 0, &info, options, nil) == nil
}
