//go:build !linux

package policy

// These do nothing here, where Go has no call for them.

func yieldCPU()    {}
func seekIdleCPU() {}
