//go:build !amd64

package work

var rows, patch = portableRows, portablePatch
