//go:build !cgo || !unix

package main

import (
	"fmt"

	"github.com/pthreadpool/pthreadpool"
)

func showThePort(pool *pthreadpool.Pool, data, bias []float32, rows, columns int) error {
	addBias(pool, data, bias, rows, columns)
	_, err := fmt.Println("the port, since this build has no C:", data)
	return err
}
