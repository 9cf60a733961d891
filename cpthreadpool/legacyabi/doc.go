// Package legacyabi defines caffe2's legacy_pthreadpool_* C functions, and the loops
// that NNPACK and QNNPACK call, so that kernels which are still in C run on a Go pool.
// Pass them the pool's [Handle]. The functions also take NULL and any real pthreadpool_t.
//
// It is a package of its own because libtorch may define the same names. Without cgo,
// or on Windows, it defines none.
//
// # The headers
//
// legacy_pthreadpool.h declares the functions. pthreadpool.h serves sources that include
// a file of that name, once USE_INTERNAL_PTHREADPOOL_IMPL is defined. Both lie beside this
// file, in the module cache and under vendor alike, so another module builds with
//
//	export CGO_CPPFLAGS="-I$(go list -f '{{.Dir}}' github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi)"
//
// You may instead copy the two into your own package.
package legacyabi
