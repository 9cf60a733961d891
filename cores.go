package pthreadpool

import (
	"runtime"

	"github.com/pthreadpool/pthreadpool/internal/osthread"
)

// FastCores is a thread count for kernels that keep a core's arithmetic units
// busy, and so gain little from its second hardware thread or from an efficiency
// core. It counts the physical cores of the fastest kind in the process's
// affinity mask, up to GOMAXPROCS. On Linux, cores with at least 80% of the
// fastest one's speed are of its kind. Where the system does not tell, as
// anywhere but on Linux and macOS, it is GOMAXPROCS.
//
// It pins nothing. On Linux each call reads a few small files for each CPU.
func FastCores() int {
	procs := runtime.GOMAXPROCS(0)
	cores := osthread.FastCores()
	if cores > 0 {
		return min(cores, procs)
	}
	return procs
}
