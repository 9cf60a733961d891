//go:build amd64 || 386 || arm64 || arm || riscv64 || ppc64le || s390x

package marks

// goroutineID returns the address of the runtime's record of the calling goroutine. No other live
// goroutine has the same address. It is only compared, never dereferenced.
func goroutineID() uintptr
