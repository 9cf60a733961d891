// Package legacyabi defines caffe2's ten legacy_pthreadpool_* C functions, so
// that C kernels which have not been ported link unchanged. Import it for that
// effect alone:
//
//	import _ "github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi"
//
// It is a package of its own because libtorch may define the same names. The
// functions are declared in legacy_pthreadpool.h, beside this file, which you
// may copy into your project. They take any pthreadpool_t, such as the handle
// from the root package's Lend. Without cgo, or on Windows, the package is empty.
package legacyabi
