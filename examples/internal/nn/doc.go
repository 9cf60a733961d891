// Package nn has neural network operators in the loop shapes of NNPACK. Images
// are float32 in NCHW order, and matrices are row-major.
//
// Each operator is its own context: a constructor checks sizes and allocates
// scratch space, and Run stores its arguments there and passes the operator to
// Legacy loops. So Run allocates nothing, and an operator serves one Run at a
// time. Operators keep their weights without copying them. Unless one says
// otherwise, its output must not overlap its input.
package nn

import "github.com/pthreadpool/pthreadpool"

// flags are what NNPACK passes with every loop.
const flags = pthreadpool.DisableDenormals
