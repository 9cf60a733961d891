//go:build cgo

package handles

import (
	"os"

	"golang.org/x/sys/unix"
)

func createAnonymousFile() (*os.File, error) {
	const name = "pthreadpool handles"
	fd, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	return os.NewFile(uintptr(fd), name), err
}
