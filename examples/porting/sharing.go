//go:build unix

package main

/*
#cgo CFLAGS: -I${SRCDIR}/../../cpthreadpool/legacyabi -DUSE_INTERNAL_PTHREADPOOL_IMPL
#include "bias.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"unsafe" // a pool is an opaque C pointer

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi"
)

// showThePort adds the bias three times, once for each stage of a port: with the C kernel on the Go
// pool, with the kernel ported to Go, and with a C library that borrows the pool's threads.
func showThePort(pool *pthreadpool.Pool, data, bias []float32, rows, columns int) error {
	addBiasInC(legacyabi.ConcurrentHandle(pool), data, bias, rows, columns)
	fmt.Println("the C kernel, on a handle:", data)

	addBias(pool, data, bias, rows, columns)
	fmt.Println("its port, on the same pool:", data)

	// Here add_bias stands for a library with a hidden copy of pthreadpool.
	err := pool.Lend(func(lent unsafe.Pointer) { addBiasInC(lent, data, bias, rows, columns) })
	if errors.Is(err, errors.ErrUnsupported) {
		fmt.Println("without the C library there is nothing to lend")
		return nil
	}
	fmt.Println("a library on the real pthreadpool, inside Lend:", data)
	return err
}

func addBiasInC(handle unsafe.Pointer, data, bias []float32, rows, columns int) {
	C.add_bias(C.pthreadpool_t(handle), (*C.float)(unsafe.SliceData(data)),
		(*C.float)(unsafe.SliceData(bias)), C.size_t(rows), C.size_t(columns))
}

// addBiasOnThreadsOfC runs the Go kernel on the threads of a pool that C code created.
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
