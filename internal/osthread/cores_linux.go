package osthread

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
)

// A core counts as being of the fastest kind if it has at least this fraction of the fastest core's
// speed. The fraction is under 1 because cores of one design differ too: a chip's favoured cores clock
// a little higher.
const sameKind = 0.8

// FastCores counts the physical cores of the fastest kind in the process's
// affinity mask. It is 0 if the system does not tell.
func FastCores() int {
	cpus, err := AllowedCPUs()
	if err != nil {
		return 0
	}
	return sysfs{os.DirFS("/sys/devices")}.fastCores(cpus)
}

// sysfs is the tree under /sys/devices. A file that cannot be read counts as empty.
type sysfs struct{ fs.FS }

func (s sysfs) fastCores(cpus []int) int {
	// Intel's P-cores and E-cores may be close in clock rate, so Linux's list of P-cores comes first.
	listed := s.intelPerformanceCPUs(cpus)
	if len(listed) > 0 {
		cpus = listed
	}
	// Capacity is a better measure than clock rate, since it allows for a core's design. But where
	// Linux does not know the capacities, it reports the same value for every CPU.
	fast, differ := s.fastestBy("cpu_capacity", cpus)
	if !differ {
		fast, _ = s.fastestBy("cpufreq/cpuinfo_max_freq", cpus)
	}
	cores := map[string]bool{}
	for _, cpu := range fast {
		// The CPUs of one core have the same list of siblings. Older versions of Linux have only the
		// second file.
		siblings := cmp.Or(s.readOfCPU(cpu, "topology/core_cpus_list"), s.readOfCPU(cpu, "topology/thread_siblings_list"))
		if siblings == "" {
			return 0
		}
		cores[siblings] = true
	}
	return len(cores)
}

// intelPerformanceCPUs returns the CPUs among cpus that belong to P-cores. Linux lists P-cores only on
// a hybrid chip, so elsewhere the result is empty.
func (s sysfs) intelPerformanceCPUs(cpus []int) (listed []int) {
	for item := range strings.SplitSeq(s.read("cpu_core/cpus"), ",") {
		from, to, _ := strings.Cut(item, "-")
		first, errFirst := strconv.Atoi(from)
		last, errLast := strconv.Atoi(cmp.Or(to, from))
		if errFirst != nil || errLast != nil {
			return nil
		}
		for _, cpu := range cpus {
			if first <= cpu && cpu <= last {
				listed = append(listed, cpu)
			}
		}
	}
	return listed
}

// fastestBy reads each CPU's speed from the given file. It returns the CPUs of the fastest kind, and
// reports whether the speeds differ. If any speed is missing, it returns all the CPUs.
func (s sysfs) fastestBy(file string, cpus []int) (fast []int, differ bool) {
	speeds := make([]int, len(cpus))
	for n, cpu := range cpus {
		speed, err := strconv.Atoi(s.readOfCPU(cpu, file))
		if err != nil || speed <= 0 {
			return cpus, false
		}
		speeds[n] = speed
	}
	top := slices.Max(speeds)
	for n, cpu := range cpus {
		if float64(speeds[n]) >= sameKind*float64(top) {
			fast = append(fast, cpu)
		}
	}
	return fast, slices.Min(speeds) < top
}

func (s sysfs) readOfCPU(cpu int, file string) string {
	return s.read(fmt.Sprintf("system/cpu/cpu%d/%s", cpu, file))
}

func (s sysfs) read(path string) string {
	text, _ := fs.ReadFile(s.FS, path)
	return strings.TrimSpace(string(text))
}
