//go:build cgo && unix

package legacyabi

import (
	"fmt"
	"math/bits"
	"unsafe" // a handle is an address that C holds

	"golang.org/x/sys/unix"
)

// The handle of a Go pool is an address in a range that is reserved and never readable. So Go's collector
// ignores it, and a library that mistakes it for a real pthreadpool_t faults at once. Addresses are
// used in rotation, so one is reused as late as possible. C code may keep a handle after its entry
// is gone, so the three lowest bits of the address say how it behaves then.
const (
	addressSpace  = 1 << (20 + bits.UintSize/8) // 256 MiB, or 16 MiB of a 32-bit process
	handleBit     = 1                           // always set, since no real pool has an odd address
	contextBit    = 2                           // the entry is removed when a context ends, and then no tile runs
	concurrentBit = 4                           // the handle's loops take no turns
	addressStep   = 8
)

// addresses is that range. The table's lock guards it.
var addresses struct {
	reserved []byte
	next     [2]int // the latest offsets into reserved, for handles without and with contextBit
}

// freeAddress returns an address that no entry has.
func freeAddress(withContext, concurrent bool) unsafe.Pointer {
	if addresses.reserved == nil {
		reserved, err := unix.Mmap(-1, 0, addressSpace, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
		if err != nil {
			panic(fmt.Errorf("pthreadpool: handles need %d MiB of address space: %w", addressSpace>>20, err))
		}
		addresses.reserved = reserved
		watchForks()
	}
	next, lowBits := &addresses.next[0], handleBit
	if withContext {
		next, lowBits = &addresses.next[1], handleBit|contextBit
	}
	if concurrent {
		lowBits |= concurrentBit
	}
	for { // this ends, since memory for entries runs out long before the addresses do
		*next = (*next + addressStep) % addressSpace
		handle := unsafe.Pointer(&addresses.reserved[*next+lowBits])
		if find(handle) == nil {
			return handle
		}
	}
}
