//go:build !(amd64 || 386 || arm64 || arm || riscv64 || ppc64le || s390x)

package marks

import (
	"bytes"
	"runtime"
	"strconv"
)

// goroutineID reads the number in "goroutine 18 [running]:". That takes
// microseconds and allocates, but needs no assembly.
func goroutineID() uintptr {
	var header [40]byte
	length := runtime.Stack(header[:], false)
	words := bytes.Fields(header[:length])
	id, err := strconv.ParseUint(string(words[1]), 10, 64)
	if err != nil {
		panic(err)
	}
	return uintptr(id)
}
