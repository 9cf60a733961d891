package work

import (
	"errors"
	"math"
	"os"
	"unsafe" // C reads and keeps this memory, so it is mapped and not Go's

	"golang.org/x/sys/unix"
)

// Share puts the weights and inputs that m has made in a file without a name.
// All contenders map it, so all have the same luck with the cache's sets.
func (m *Maker) Share() (*os.File, error) {
	file, err := os.CreateTemp("", "pthreadpool-bench")
	if err != nil {
		return nil, err
	}
	_, err = file.Write(unsafe.Slice((*byte)(unsafe.Pointer(&m.constants[0])), 4*len(m.constants)))
	return file, errors.Join(err, os.Remove(file.Name()), file.Sync()) // or the disk would be written while we time
}

// Map is the other end of Share.
func Map(file *os.File) (constants []float32, err error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return mapFloats(int(file.Fd()), int(info.Size()/4), unix.PROT_READ, unix.MAP_SHARED)
}

func mapFloats(file, count, protection, flags int) ([]float32, error) {
	bytes, err := unix.Mmap(file, 0, 4*count, protection, flags)
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(bytes))), len(bytes)/4), err
}

func asInt8(values []float32) []int8 {
	return unsafe.Slice((*int8)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
}

// Bind gives each loop its data and its closure. The outputs lie one after another,
// and are never freed.
func Bind(loops []Loop, constants []float32) ([]Kernels, error) {
	const spare = 16 // XNNPACK reads past the end
	count := spare
	for _, l := range loops {
		count += l.Outputs()
	}
	outputs, err := mapFloats(-1, count, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	kernels := make([]Kernels, len(loops))
	for n, l := range loops {
		k := &kernels[n]
		source := func(offset int) []float32 {
			if offset < 0 {
				return kernels[n+offset].Out
			}
			return constants[offset:]
		}
		k.Loop, k.In, k.Matrix = l, source(l.Input), source(l.Weights)
		k.Out, outputs = outputs[:l.Outputs()], outputs[l.Outputs():]
		k.bind()
	}
	return kernels, nil
}

// Erase fills the outputs with NaN, which Digest gives unless all are written again.
func Erase(kernels []Kernels) {
	for _, k := range kernels {
		for i := range k.Out {
			k.Out[i] = float32(math.NaN())
		}
	}
}

// Digest is a sum of the outputs that depends on their order.
func Digest(kernels []Kernels) (sum float64) {
	for _, k := range kernels {
		for i, value := range k.Out {
			sum += math.Abs(float64(value)) * float64(1+i%7)
		}
	}
	return sum
}
