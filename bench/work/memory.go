package work

import (
	"errors"
	"math"
	"os"
	"unsafe" // C reads and keeps this memory, so it is mapped and not Go's

	"golang.org/x/sys/unix"
)

// Share writes the weights and inputs that m has made to a file that has no name. All contenders
// map that file, so the data is at the same physical addresses for all, and conflicts in the cache
// are the same.
func (m *Maker) Share() (*os.File, error) {
	file, err := os.CreateTemp("", "pthreadpool-bench")
	if err != nil {
		return nil, err
	}
	_, err = file.Write(unsafe.Slice((*byte)(unsafe.Pointer(&m.constants[0])), 4*len(m.constants)))
	// Without Sync, the system would write the file to disk during the measurements.
	return file, errors.Join(err, os.Remove(file.Name()), file.Sync())
}

// Map maps a file that Share wrote.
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

// Erase fills the outputs with NaN. Digest then returns NaN until every output has been written
// again.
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

// Hash is a hash of the bits of the outputs.
func Hash(kernels []Kernels) (hash uint64) {
	const fnvPrime = 1099511628211
	for _, k := range kernels {
		for _, value := range k.Out {
			hash = (hash ^ uint64(math.Float32bits(value))) * fnvPrime
		}
	}
	return hash
}
