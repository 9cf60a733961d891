// Package xnn binds a few float32 operators of XNNPACK, in the API of Debian 12's
// libxnnpack-dev, to run on a lent pool. It is empty without cgo and the build
// tag xnnpack.
//
// Constructors take the same weights as package nn, and copy them. Images, though,
// are in XNNPACK's NHWC order; [ToNHWC] converts them.
package xnn
