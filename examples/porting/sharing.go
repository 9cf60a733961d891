//go:build unix

package main

/*
#cgo CFLAGS: -I${SRCDIR}/../../cpthreadpool/legacyabi
#include "bias.h"
*/
import "C"

import (
	"unsafe" // a pthreadpool_t is an opaque C pointer

	"github.com/pthreadpool/pthreadpool"
	_ "github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi" // defines legacy_pthreadpool_*
)

func addBiasInC(pool *pthreadpool.Pool, data, bias []float32, rows, columns int) error {
	return pool.Lend(func(handle unsafe.Pointer) {
		C.add_bias(C.legacy_pthreadpool_t(handle), (*C.float)(unsafe.SliceData(data)),
			(*C.float)(unsafe.SliceData(bias)), C.size_t(rows), C.size_t(columns))
	})
}

func addBiasOnThreadsOfC(data, bias []float32, rows, columns int) error {
	handle := C.legacy_pthreadpool_create(4)
	defer C.legacy_pthreadpool_destroy(handle) // after Close
	pool, err := pthreadpool.Wrap(unsafe.Pointer(handle))
	if err != nil {
		return err
	}
	addBias(pool, data, bias, rows, columns)
	return pool.Close()
}
