// Package xnn binds a few float32 operators of XNNPACK, so that the tests of examples/nnpack can
// compare their results with it. It uses the API of Debian 12's libxnnpack-dev. The package is
// empty unless it is built with cgo and the build tag xnnpack.
//
// The constructors take weights in the same layout as those of examples/nnpack, and copy them. They
// do not check their sizes. Images are in XNNPACK's NHWC order.
package xnn
