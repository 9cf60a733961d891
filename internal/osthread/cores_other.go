//go:build !linux && !darwin

package osthread

// FastCores is 0, for unknown.
func FastCores() int { return 0 }
