package work

import "golang.org/x/sys/cpu"

var rows, patch, addScaled = portableRows, portablePatch, portableAddScaled

func init() {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		rows, patch, addScaled = avx2Rows, avx2Patch, avx2AddScaled
	}
}

func avx2Rows(out, matrix, vector []float32)
func avx2Patch(out, in, weights []float32, window, depth, line, channels, width int)
func avx2AddScaled(out []float32, weights []int8, scale float32) // len(out) is a multiple of 8
