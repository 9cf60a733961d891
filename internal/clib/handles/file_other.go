//go:build cgo && unix && !linux

package handles

import "os"

func createAnonymousFile() (*os.File, error) {
	file, err := os.CreateTemp("", "pthreadpool")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}
