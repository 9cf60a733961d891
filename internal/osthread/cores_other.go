//go:build !linux && !darwin

package osthread

// FastCores returns 0, which means that the system does not tell.
func FastCores() int { return 0 }
