//go:build goexperiment.simd && amd64 && !go1.27

package pooltest_test

import (
	"simd/archsimd"
	"testing"
)

// The race detector does not see these loads and stores, so this bug must be found by overlap, with -race too.
func TestAVectorThatIsBlendedOverTheNextTileIsFound(t *testing.T) {
	if !archsimd.X86.AVX2() {
		t.Skip("needs AVX2")
	}
	const rows, width = 64, 13
	lanes := [8]float32{0, 1, 2, 3, 4, 5, 6, 7}
	requireFoundByOverlap(t, func(p *pool) []float32 {
		out := make([]float32, rows*width+8)
		p.Compute1D(rows, func(row int) {
			for x := 0; x < width; x += 8 {
				inRow := archsimd.LoadFloat32x8(&lanes).Less(archsimd.BroadcastFloat32x8(float32(width - x)))
				vector := out[row*width+x:]
				archsimd.BroadcastFloat32x8(float32(row+1)).Merge(archsimd.LoadFloat32x8Slice(vector), inRow).StoreSlice(vector)
			}
		})
		return out
	})
}
