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

// sameKind is the least part of the fastest core's speed that a core of its kind
// has. Cores of one design differ too: a chip's favoured ones clock a little higher.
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

// sysfs is the tree under /sys/devices. A file that cannot be read is empty.
type sysfs struct{ fs.FS }

func (s sysfs) fastCores(cpus []int) int {
	// Intel's two kinds may be close in clock rate, so Linux's list comes first.
	if listed := s.intelPerformanceCPUs(cpus); len(listed) > 0 {
		cpus = listed
	}
	// Capacity allows for a core's design, but is the same for all CPUs where
	// Linux does not know it.
	fast, differ := s.fastestBy("cpu_capacity", cpus)
	if !differ {
		fast, _ = s.fastestBy("cpufreq/cpuinfo_max_freq", cpus)
	}
	cores := map[string]bool{}
	for _, cpu := range fast {
		// Older kernels have only the second name.
		siblings := cmp.Or(s.readOfCPU(cpu, "topology/core_cpus_list"), s.readOfCPU(cpu, "topology/thread_siblings_list"))
		if siblings == "" {
			return 0
		}
		cores[siblings] = true
	}
	return len(cores)
}

// intelPerformanceCPUs picks the CPUs of P-cores. Only a hybrid chip lists any.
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

// fastestBy picks the CPUs of the fastest kind by the speed in each one's file,
// and reports whether the speeds differ. If any is missing, it picks them all.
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
