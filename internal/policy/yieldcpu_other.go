//go:build !linux

package policy

// yieldCPU does nothing here, where Go has no call for it.
func yieldCPU() {}
