package work

import "golang.org/x/sys/cpu"

var rows, patch = portableRows, portablePatch

func init() {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		rows, patch = avx2Rows, avx2Patch
	}
}

func avx2Rows(out, matrix, vector []float32)
func avx2Patch(out, in, weights []float32, window, depth, line, channels, width int)
