//go:build !amd64

package work

var rows, patch, addScaled = portableRows, portablePatch, portableAddScaled
