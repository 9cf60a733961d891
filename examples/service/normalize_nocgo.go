//go:build !cgo || !unix

package main

import "github.com/pthreadpool/pthreadpool"

// normalize is the C kernel of normalize.go, ported to Go for builds without cgo.
func normalize(pool *pthreadpool.Pool, rows []float32, columns int) {
	pool.Compute1D(len(rows)/columns, func(n int) {
		row := rows[n*columns:][:columns]
		var largest float32
		for _, value := range row {
			largest = max(largest, value, -value)
		}
		for i := 0; largest > 0 && i < columns; i++ {
			row[i] /= largest
		}
	})
}
