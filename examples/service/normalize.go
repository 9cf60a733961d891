//go:build cgo && unix

package main

/*
#cgo CFLAGS: -I${SRCDIR}/../../cpthreadpool/legacyabi
#include "legacy_pthreadpool.h"

struct batch {
	float *rows;
	size_t columns;
};

static void normalize_row(void *argument, size_t n) {
	const struct batch *batch = argument;
	float *row = batch->rows + n * batch->columns, largest = 0;
	for (size_t i = 0; i < batch->columns; i++) {
		float size = row[i] < 0 ? -row[i] : row[i];
		largest = size > largest ? size : largest;
	}
	for (size_t i = 0; largest > 0 && i < batch->columns; i++) {
		row[i] /= largest;
	}
}

static void normalize(legacy_pthreadpool_t pool, float *rows, size_t count, size_t columns) {
	legacy_pthreadpool_compute_1d(pool, normalize_row, &(struct batch){rows, columns}, count);
}
*/
import "C"

import (
	"unsafe" // C takes the address of the rows

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool/legacyabi"
)

// normalize scales each row so that its largest magnitude is 1. It is an example of a C kernel that
// has not been ported yet.
//
// It uses ConcurrentHandle, so that the loops of different requests overlap. With legacyabi.Handle
// they would run one at a time, and every waiting request would hold an operating system thread.
func normalize(pool *pthreadpool.Pool, rows []float32, columns int) {
	handle := C.legacy_pthreadpool_t(legacyabi.ConcurrentHandle(pool))
	C.normalize(handle, (*C.float)(unsafe.SliceData(rows)), C.size_t(len(rows)/columns), C.size_t(columns))
}
