package work

import "slices"

// Quicksort sorts values. It gives the two sides of each large partition to fork, which must return
// only when both have run.
func Quicksort(values []float32, fork func(left, right func())) {
	if len(values) <= 2048 {
		slices.Sort(values)
		return
	}
	a, b, c := values[0], values[len(values)/2], values[len(values)-1]
	pivot := max(min(a, b), min(max(a, b), c))
	i, j := 0, len(values)-1
	for i <= j {
		for values[i] < pivot {
			i++
		}
		for values[j] > pivot {
			j--
		}
		if i <= j {
			values[i], values[j] = values[j], values[i]
			i, j = i+1, j-1
		}
	}
	left, right := values[:j+1], values[i:]
	fork(func() { Quicksort(left, fork) }, func() { Quicksort(right, fork) })
}
