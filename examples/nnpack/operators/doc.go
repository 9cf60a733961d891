// Package operators has ports of NNPACK's operators, with parallel loops of the same shapes. It is an
// example, and may change in any release. The tests compare each operator with a float64 reference and,
// with the build tag xnnpack, with XNNPACK.
//
// Images are float32 in NCHW order, and matrices are row-major.
//
// Each operator plays the part of the context struct in a C kernel. Its constructor checks the
// sizes and allocates scratch space. Its Run method stores its arguments in the operator, and
// passes the operator to the Legacy loop functions. So Run allocates nothing, but an operator can
// serve only one Run at a time.
//
// Operators keep their weights without copying them. An operator's output must not overlap its
// input, unless its Run method says that it may.
package operators

import "github.com/pthreadpool/pthreadpool"

// flags are what NNPACK passes with every loop.
const flags = pthreadpool.DisableDenormals
