//go:build amd64 || 386 || arm64 || arm || riscv64 || ppc64le || s390x

package marks

// goroutineID is the address of the runtime's record of the calling goroutine. It
// is only compared, and no other live goroutine has the same.
func goroutineID() uintptr
