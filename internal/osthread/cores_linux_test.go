package osthread

import (
	"fmt"
	"maps"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
)

// kind describes a group of identical cores. If the capacity or the clock rate is 0, its file is left
// out.
type kind struct{ cores, threads, capacity, megahertz int }

// machine is a made-up sysfs tree, and the CPUs in the affinity mask.
type machine struct {
	files fstest.MapFS
	cpus  []int
}

// machineOf numbers the CPUs kind by kind and core by core.
func machineOf(kinds ...kind) machine {
	m := machine{files: fstest.MapFS{}}
	for _, k := range kinds {
		for n := range k.cores * k.threads {
			cpu, first := len(m.cpus), len(m.cpus)-n%k.threads
			m.cpus = append(m.cpus, cpu)
			siblings := fmt.Sprint(first)
			if k.threads > 1 {
				siblings = fmt.Sprint(first, "-", first+k.threads-1)
			}
			m.withCPU(cpu, "topology/core_cpus_list", siblings).withCPU(cpu, "topology/thread_siblings_list", siblings)
			if k.capacity > 0 {
				m.withCPU(cpu, "cpu_capacity", k.capacity)
			}
			if k.megahertz > 0 {
				m.withCPU(cpu, "cpufreq/cpuinfo_max_freq", 1000*k.megahertz)
			}
		}
	}
	return m
}

func (m machine) with(file string, value any) machine {
	m.files[file] = &fstest.MapFile{Data: fmt.Appendln(nil, value)}
	return m
}

func (m machine) withCPU(cpu int, file string, value any) machine {
	return m.with(path.Join(fmt.Sprint("system/cpu/cpu", cpu), file), value)
}

func (m machine) without(part string) machine {
	maps.DeleteFunc(m.files, func(file string, _ *fstest.MapFile) bool { return strings.Contains(file, part) })
	return m
}

func (m machine) masked(cpus ...int) machine { return machine{m.files, cpus} }

func TestFastCoresOfWrittenTrees(t *testing.T) {
	smt := func() machine { return machineOf(kind{4, 2, 1024, 3500}) }
	// The kinds' clock rates are too close to tell them apart.
	hybrid := func() machine {
		return machineOf(kind{6, 2, 1024, 4500}, kind{8, 1, 1024, 3800}, kind{2, 1, 1024, 2500}).with("cpu_core/cpus", "0-11")
	}
	bigLittle := func() machine { return machineOf(kind{4, 1, 414, 1800}, kind{2, 1, 1024, 2352}, kind{2, 1, 982, 2256}) }
	farSiblings := smt()
	for cpu := range 8 {
		farSiblings.withCPU(cpu, "topology/core_cpus_list", fmt.Sprint(cpu%4, ",", cpu%4+4))
	}
	for name, test := range map[string]struct {
		machine
		want int
	}{
		"one CPU":                          {machineOf(kind{1, 1, 0, 0}), 1},
		"SMT":                              {smt(), 4},
		"SMT, masked to one core":          {smt().masked(2, 3), 1},
		"SMT, masked to halves of cores":   {smt().masked(1, 2, 5), 3},
		"SMT, siblings numbered apart":     {farSiblings, 4},
		"the same, masked":                 {farSiblings.masked(0, 1, 4), 2},
		"SMT8, past 1,024 CPUs":            {machineOf(kind{240, 8, 0, 0}), 240},
		"Intel hybrid":                     {hybrid(), 6},
		"Intel hybrid, masked to both":     {hybrid().masked(0, 1, 2, 12, 13, 14), 2},
		"Intel hybrid, masked to E-cores":  {hybrid().masked(12, 13, 14, 20, 21), 3},
		"Intel hybrid, a list with gaps":   {machineOf(kind{8, 1, 0, 0}).with("cpu_core/cpus", "0-1,4,6-7"), 5},
		"big.LITTLE":                       {bigLittle(), 4},
		"big.LITTLE, masked to both":       {bigLittle().masked(0, 1, 2, 7), 1},
		"big.LITTLE, masked to little":     {bigLittle().masked(0, 1, 2), 3},
		"big.LITTLE, no capacities":        {bigLittle().without("cpu_capacity"), 4},
		"big.LITTLE, faster little clock":  {machineOf(kind{2, 1, 592, 2400}, kind{4, 1, 1024, 1800}), 4},
		"three tiers, far apart":           {machineOf(kind{4, 1, 160, 1803}, kind{3, 1, 498, 2253}, kind{2, 1, 1024, 2802}), 2},
		"three tiers, two of them close":   {machineOf(kind{4, 1, 280, 1804}, kind{3, 1, 871, 2419}, kind{1, 1, 1024, 3187}), 4},
		"favoured cores":                   {machineOf(kind{2, 2, 1024, 4800}, kind{8, 2, 1024, 4400}), 10},
		"favoured P-cores":                 {machineOf(kind{2, 2, 1024, 5800}, kind{6, 2, 970, 5500}, kind{16, 1, 600, 4300}).with("cpu_core/cpus", "0-15"), 8},
		"dense cores, equal capacities":    {machineOf(kind{4, 2, 1024, 5100}, kind{8, 2, 1024, 3300}), 4},
		"no speeds":                        {machineOf(kind{4, 2, 0, 0}), 4},
		"one capacity missing":             {bigLittle().without("cpu5/cpu_capacity"), 4},
		"one CPU without any speed":        {bigLittle().without("cpu5/cpu"), 8},
		"a clock rate that is no number":   {smt().withCPU(0, "cpufreq/cpuinfo_max_freq", "<unknown>"), 4},
		"a list of P-cores that is no use": {smt().with("cpu_core/cpus", "0-1,x"), 4},
		"only the old name for siblings":   {smt().without("core_cpus_list"), 4},
		"only the new name for siblings":   {smt().without("thread_siblings_list"), 4},
		"one CPU without a topology":       {smt().without("cpu3/topology"), 0},
		"no files":                         {smt().without(""), 0},
	} {
		assert.Equal(t, test.want, sysfs{test.files}.fastCores(test.cpus), name)
	}
}
