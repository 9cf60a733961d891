// Package osthread names the calling thread and pins it to CPUs.
package osthread

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxCPUs is the size of the kernel's default CPU set.
const maxCPUs = 1024

// ParseAffinity reads ONNX Runtime's affinity string: ";" between workers, and
// for each a comma list of ids or ranges "a-b". Its ids count from 1; those
// returned count from 0, as the system's do.
func ParseAffinity(text string) ([][]int, error) {
	if strings.TrimSpace(text) == "" {
		return [][]int{}, nil
	}
	var sets [][]int
	for entry := range strings.SplitSeq(text, ";") {
		set, err := parseEntry(entry)
		if err != nil {
			return nil, fmt.Errorf("pthreadpool: affinity entry %d (%q): %w", len(sets)+1, entry, err)
		}
		sets = append(sets, set)
	}
	return sets, nil
}

func parseEntry(entry string) ([]int, error) {
	var listed [maxCPUs]bool
	for item := range strings.SplitSeq(entry, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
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
			listed[id-1] = true
		}
	}
	var set []int
	for cpu, isListed := range listed {
		if isListed {
			set = append(set, cpu)
		}
	}
	return set, nil
}

func parseID(text string) (int, error) {
	text = strings.TrimSpace(text)
	id, err := strconv.ParseUint(text, 10, 16)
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
	for n, set := range sets {
		if err := checkSet(set, firstID); err != nil {
			return fmt.Errorf("pthreadpool: affinity entry %d: %w", n+1, err)
		}
	}
	return nil
}

func checkSet(set []int, firstID int) error {
	if len(set) == 0 {
		return errors.New("it lists no CPU")
	}
	allowed, err := AllowedCPUs()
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
