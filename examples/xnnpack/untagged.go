//go:build !xnnpack || !cgo

// Command xnnpack shares a pool with XNNPACK, when built with the tag xnnpack.
package main

import (
	"fmt"
	"os"
)

func main() {
	fmt.Fprintln(os.Stderr, "This example needs cgo, the build tag xnnpack, and Debian 12's libxnnpack-dev and libpthreadpool-dev:")
	fmt.Fprintln(os.Stderr, "go run -tags xnnpack ./examples/xnnpack")
	os.Exit(1)
}
