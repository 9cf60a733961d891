package osthread

import "golang.org/x/sys/unix"

// FastCores counts the physical cores of the fastest kind, which macOS calls
// performance level 0. It is 0 if the system does not tell.
func FastCores() int {
	cores, _ := unix.SysctlUint32("hw.perflevel0.physicalcpu")
	return int(cores)
}
