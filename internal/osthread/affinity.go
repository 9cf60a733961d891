// Package osthread names the calling thread, pins it to CPUs, and tells which
// CPUs there are.
package osthread

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// maxCPUs is the size of every affinity mask, as in Go's runtime. Linux refuses
// a mask that is too small for the machine, and supports at most 8,192 CPUs.
const maxCPUs = 1 << 16

var errNoCPU = errors.New("it lists no CPU")

// ParseAffinity reads ONNX Runtime's affinity string, and returns a set of CPUs for each worker. The
// workers' entries are separated by ";", and each is a comma-separated list of ids or ranges "a-b". The
// string counts CPUs from 1, but the result counts them from 0, as the system does.
func ParseAffinity(text string) ([][]int, error) {
	sets := [][]int{}
	for _, entry := range split(text, ";") {
		set, err := parseEntry(entry)
		if err != nil {
			return nil, fmt.Errorf("pthreadpool: affinity entry %d (%q): %w", len(sets)+1, entry, err)
		}
		sets = append(sets, set)
	}
	return sets, nil
}

// split leaves out blank parts, because ONNX Runtime ignores a separator that is
// doubled or stands at either end.
func split(text, separator string) []string {
	return slices.DeleteFunc(strings.Split(text, separator), func(part string) bool { return strings.TrimSpace(part) == "" })
}

func parseEntry(entry string) (set []int, err error) {
	for _, item := range split(entry, ",") {
		from, to := item, item
		ends := split(item, "-")
		if len(ends) == 2 {
			from, to = ends[0], ends[1]
		}
		first, errFirst := parseID(from)
		last, errLast := parseID(to)
		if err := cmp.Or(errFirst, errLast); err != nil {
			return nil, err
		}
		if first > last {
			return nil, fmt.Errorf("the range %d-%d runs backwards", first, last)
		}
		for id := first; id <= last; id++ {
			set = append(set, id-1)
		}
	}
	if len(set) == 0 {
		return nil, errNoCPU
	}
	slices.Sort(set)
	return slices.Compact(set), nil
}

func parseID(text string) (int, error) {
	text = strings.TrimSpace(text)
	id, err := strconv.ParseUint(text, 10, 32)
	if err != nil || id < 1 || id > maxCPUs {
		return 0, fmt.Errorf("%q is not a processor id from 1 to %d", text, maxCPUs)
	}
	return int(id), nil
}

// CheckAffinity checks that there is a set for each worker, and that the
// process may use every CPU in them. Errors show CPUs counted from firstID.
func CheckAffinity(sets [][]int, workers, firstID int) error {
	if len(sets) != workers {
		return fmt.Errorf("pthreadpool: the affinity has %d entries, but needs %d: one for each thread but the caller",
			len(sets), workers)
	}
	allowedCPUs := sync.OnceValues(AllowedCPUs)
	for n, set := range sets {
		if err := checkSet(set, allowedCPUs, firstID); err != nil {
			return fmt.Errorf("pthreadpool: affinity entry %d: %w", n+1, err)
		}
	}
	return nil
}

func checkSet(set []int, allowedCPUs func() ([]int, error), firstID int) error {
	if len(set) == 0 {
		return errNoCPU
	}
	allowed, err := allowedCPUs()
	if err != nil {
		return err
	}
	for _, cpu := range set {
		if !slices.Contains(allowed, cpu) {
			for n := range allowed {
				allowed[n] += firstID
			}
			return fmt.Errorf("CPU %d is not among those that this process may use, %v (counted from %d)",
				cpu+firstID, allowed, firstID)
		}
	}
	return nil
}
