package clib

// Find is Load with a given PTHREADPOOL_LIBRARY, and no lasting effect on it.
func Find(setting string) error {
	_, err := find(setting)
	return err
}

// SetUsualNames hides the system's library from a process that has not called Load.
func SetUsualNames(names ...string) { usualNames = names }
