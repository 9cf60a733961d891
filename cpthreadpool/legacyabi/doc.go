// Package legacyabi defines caffe2's legacy_pthreadpool_* C functions, and the loops
// that NNPACK and QNNPACK call, so that kernels which are still in C run on a Go pool.
// Pass them the pool's [Handle]. The functions also take NULL and any real pthreadpool_t.
//
// It is a package of its own because libtorch may define the same names. Without cgo,
// or on Windows, it defines no C functions.
//
// # The headers
//
// legacy_pthreadpool.h declares the functions. pthreadpool.h is for sources that include a
// header of that name: if USE_INTERNAL_PTHREADPOOL_IMPL is defined, it redirects their loops to
// these functions. Both headers are in this package's directory, whether that is in the module
// cache or under vendor, so another module builds with
//
//	export CGO_CPPFLAGS="-I$(go list -f '{{.Dir}}' github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi)"
//
// You may instead copy the two headers into your own package.
package legacyabi
