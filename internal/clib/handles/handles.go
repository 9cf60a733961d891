//go:build cgo && unix

// Package handles gives out the addresses by which C code names a Go pool.
//
// They lie in a range outside Go's heap that is read-only, and in which every word is 1. So a real copy
// of the C library that is given one, whatever its layout, sees a pool of one thread and runs the loop on
// its caller. Zeros would not do, since XNNPACK sizes its workspaces by the thread count.
//
// C code may keep a handle after Go has forgotten it, so the address itself encodes the handle's
// Traits. Addresses are used in rotation, so that one is reused as late as possible.
package handles

import (
	"fmt"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe" // a handle is an address that C holds

	"golang.org/x/sys/unix"
)

// Traits are what a handle's address tells.
type Traits struct {
	HasContext bool // the handle is forgotten when a context ends
	Concurrent bool // its loops take no turns
	Threads    int  // its pool's full count
}

// The range is divided into blocks, and the handles in a block have the same HasContext and Threads.
const (
	// Size is that of the range: 256 MiB, or 16 MiB of a 32-bit process.
	Size = 1 << (20 + bits.UintSize/8)

	blockCount    = 4096
	blockSize     = Size / blockCount
	plainBlocks   = blockCount / 8 // the first blocks are for handles without a context
	concurrentBit = 8
	step          = 16

	// onesSize is the size of the file of ones, which is mapped repeatedly to fill the range. One more copy
	// follows the range, since the C library reads a pool's fields at addresses beyond the handle.
	onesSize = 1 << 20
)

var (
	first        atomic.Pointer[byte] // of the range, once it is mapped
	blockThreads [blockCount]atomic.Int32

	mu         sync.Mutex
	nextBlocks [2]int         // for handles without and with a context
	nextOffset map[Traits]int // the next offset for each kind of handle; Concurrent is false in every key
)

// Range maps the range, unless that has been done, and returns its first address.
var Range = sync.OnceValue(func() unsafe.Pointer {
	start, err := unix.MmapPtr(-1, 0, nil, Size+onesSize, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		panic(fmt.Errorf("pthreadpool: handles need %d MiB of address space: %w", Size>>20, err))
	}
	_ = fillWithOnes(start) // if the system refuses, handles still work with this module's own functions
	first.Store((*byte)(start))
	Rewind()
	return start
})

func fillWithOnes(start unsafe.Pointer) error {
	file, err := createAnonymousFile()
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // the mappings keep it
	one := uintptr(1)
	word := unsafe.Slice((*byte)(unsafe.Pointer(&one)), unsafe.Sizeof(one))
	_, err = file.Write(slices.Repeat(word, onesSize/len(word)))
	for offset := 0; err == nil && offset <= Size; offset += onesSize {
		_, err = unix.MmapPtr(int(file.Fd()), 0, unsafe.Add(start, offset), onesSize, unix.PROT_READ, unix.MAP_SHARED|unix.MAP_FIXED)
	}
	return err
}

// Rewind starts the rotation from its beginning.
func Rewind() {
	mu.Lock()
	defer mu.Unlock()
	nextBlocks, nextOffset = [2]int{}, map[Traits]int{}
}

// Next returns the next address in the rotation. It may still be in use.
func Next(traits Traits) unsafe.Pointer {
	start, lowBits := Range(), 0
	if traits.Concurrent {
		traits.Concurrent, lowBits = false, concurrentBit
	}
	mu.Lock()
	defer mu.Unlock()
	offset := nextOffset[traits]
	if offset%blockSize == 0 || int(blockThreads[offset/blockSize].Load()) != traits.Threads {
		offset = takeBlock(traits) * blockSize
	}
	nextOffset[traits] = offset + step
	return unsafe.Add(start, offset+lowBits)
}

func takeBlock(traits Traits) (block int) {
	if traits.HasContext {
		block = plainBlocks + nextBlocks[1]%(blockCount-plainBlocks)
		nextBlocks[1]++
	} else {
		block = nextBlocks[0] % plainBlocks
		nextBlocks[0]++
	}
	blockThreads[block].Store(int32(traits.Threads))
	return block
}

func offsetOf(handle unsafe.Pointer) uintptr {
	return uintptr(handle) - uintptr(unsafe.Pointer(first.Load()))
}

// Is reports whether an address is one of these handles, and not a real pthreadpool_t.
func Is(address unsafe.Pointer) bool { return first.Load() != nil && offsetOf(address) < Size }

// TraitsOf returns the traits that a handle was made with. Threads is right until the rotation comes
// back to the handle's block.
func TraitsOf(handle unsafe.Pointer) Traits {
	offset := offsetOf(handle)
	block := offset / blockSize
	return Traits{HasContext: block >= plainBlocks, Concurrent: offset&concurrentBit != 0, Threads: int(blockThreads[block].Load())}
}
