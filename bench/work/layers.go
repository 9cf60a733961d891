package work

// These sizes are shared with ../contend/layers.h, which explains them.
const (
	patchSide, patchStep     = 8, 6
	patchGroup, channelGroup = 3, 4
)

// InC reports whether the loop's kernel exists only in C.
func (l *Loop) InC() bool { return l.Shape >= KernelTransform }

// Winograd returns the 11 loops that NNPACK runs for a 3 × 3 convolution. The input is already
// padded, and the output is a square of the given side. Images are NCHW and weights are OIHW.
//
// side must be a multiple of 18, and outputs a multiple of 4. These must be the first loops of
// their job, because the transforms need outputs that are aligned to 32 bytes.
func (m *Maker) Winograd(side, inputs, outputs int) []Loop {
	patches := (side / patchStep) * (side / patchStep)
	image := m.values(inputs*(side+2)*(side+2), 1)
	weights := m.values(outputs*inputs*9, 1/float64(9*inputs))
	loops := []Loop{
		{Shape: KernelTransform, RangeI: outputs, RangeJ: inputs, TileI: channelGroup, TileJ: 1, Weights: weights},
		{Shape: InputTransform, RangeI: inputs, RangeJ: patches, TileI: 1, TileJ: patchGroup, Width: side, Input: image},
	}
	for tuple := range patchSide {
		loops = append(loops, Loop{Shape: TupleProduct, RangeI: patches, RangeJ: outputs, TileI: patches, TileJ: channelGroup,
			From: tuple, Depth: inputs, Input: Previous - tuple, Weights: Previous - tuple - 1})
	}
	return append(loops, Loop{Shape: OutputTransform, RangeI: outputs, RangeJ: patches, TileI: channelGroup, TileJ: patchGroup,
		Width: side, Input: -patchSide})
}

// Pooling returns a 2 × 2 max-pooling layer on one NCHW image. Its output is a square of the given
// side. As in NNPACK, it is one loop with a tile for each channel.
func (m *Maker) Pooling(side, channels int) []Loop {
	return []Loop{{Shape: Pooling, RangeI: 1, RangeJ: channels, TileI: 1, TileJ: 1, Width: side, Input: m.values(channels*4*side*side, 1)}}
}
