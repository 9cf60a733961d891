//go:build cgo && unix

package legacyabi

import "unsafe" // a handle is an opaque C pointer

const MaxLabelled = maxLabelled

// Held reports whether the table has an entry for handle.
func Held(handle unsafe.Pointer) bool { return find(handle) != nil }

// Entries counts them.
func Entries() int {
	table.Lock()
	defer table.Unlock()
	return len(table.byTerms)
}

// Rewind has the effect of using up all other addresses.
func Rewind() {
	table.Lock()
	defer table.Unlock()
	table.next = [2]int{addressSpace - addressStep, addressSpace - addressStep}
}
