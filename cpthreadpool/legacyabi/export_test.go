//go:build cgo && unix

package legacyabi

import "unsafe" // a handle is an opaque C pointer

const MaxLabelled = maxLabelled

// Held reports whether the table has an entry for handle.
func Held(handle unsafe.Pointer) bool { return find(handle) != nil }

// Entries counts the table's entries.
func Entries() int {
	table.Lock()
	defer table.Unlock()
	return table.entries
}
