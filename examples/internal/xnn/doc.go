// Package xnn binds a few float32 operators of XNNPACK, in the API of Debian 12's
// libxnnpack-dev, for the tests of examples/nnpack to compare with. It is empty
// without cgo and the build tag xnnpack.
//
// Constructors take the same weights as that example's, and copy them; sizes must
// be valid. Images are in XNNPACK's NHWC order.
package xnn
