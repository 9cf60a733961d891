//go:build cgo && unix

package loader

// Find searches as Load would with the given PTHREADPOOL_LIBRARY, but does not change the copy in use.
func Find(setting string) error {
	_, err := find(setting)
	return err
}

// SetUsualNames hides the system's library from a process that has not called Load.
func SetUsualNames(names ...string) { usualNames = names }

// OpenPrivately loads a library as another part of a program might, with RTLD_LOCAL.
func OpenPrivately(path string) error {
	_, err := dlopen(path, false)
	return err
}
