package main

import (
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// This file measures how late a program's timers and sockets are while it runs loops.

// A probe waits for something, and returns how late that came.
type probe func() (late time.Duration, err error)

func sleepProbe() (time.Duration, error) {
	start := time.Now()
	time.Sleep(time.Millisecond)
	return time.Since(start) - time.Millisecond, nil
}

// listen runs serve for each connection to the address that it returns, until the process ends.
func listen(serve func(net.Conn)) (address string, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go serve(conn)
		}
	}()
	return listener.Addr().String(), nil
}

// newEchoProbe returns a probe that sends a byte to a goroutine of its own process, and waits for the byte to
// come back.
func newEchoProbe() (probe, error) {
	address, err := listen(func(conn net.Conn) {
		_, _ = io.Copy(struct{ io.Writer }{conn}, struct{ io.Reader }{conn}) // the wrappers rule out splice
	})
	if err != nil {
		return nil, err
	}
	conn, err := net.Dial("tcp", address)
	message := make([]byte, 1)
	return func() (time.Duration, error) {
		time.Sleep(time.Millisecond) // back-to-back echoes would keep a processor to themselves
		start := time.Now()
		_, err := conn.Write(message)
		if err == nil {
			_, err = conn.Read(message)
		}
		return time.Since(start), err
	}, err
}

// sendTimes answers each byte with the time of day, after a random pause. An echo begins just when the pool has
// let a timer run, but these messages come at any moment.
func sendTimes(conn net.Conn) {
	for err := error(nil); err == nil; {
		_, errRead := conn.Read(make([]byte, 1))
		time.Sleep(time.Millisecond + rand.N(2*time.Millisecond))
		err = errors.Join(errRead, binary.Write(conn, binary.BigEndian, time.Now().UnixNano()))
	}
	_ = conn.Close() // the contender's process has ended
}

// newReadProbe returns a probe that reads a message from sendTimes, which runs in another process.
func newReadProbe(address string) (probe, error) {
	conn, err := net.Dial("tcp", address)
	return func() (time.Duration, error) {
		var sent int64
		_, err := conn.Write([]byte{1})
		if err == nil {
			err = binary.Read(conn, binary.BigEndian, &sent)
		}
		return time.Since(time.Unix(0, sent)), err
	}, err
}

// time runs the probe again and again, while a goroutine for each request runs that back to back. The
// reading has the median and the p99 of the probe's delays.
func (p probe) time(requests []func(), s slice) (reading, error) {
	var done atomic.Bool
	var callers sync.WaitGroup
	defer callers.Wait()
	defer done.Store(true)
	for _, run := range requests {
		callers.Go(func() {
			for !done.Load() {
				run()
			}
		})
	}
	time.Sleep(s.warmUp)
	var delays []float64
	for start := time.Now(); time.Since(start) < s.budget; {
		late, err := p()
		if err != nil {
			return reading{}, err
		}
		delays = append(delays, float64(late))
	}
	return reading{time: quantile(delays, 50), p99: quantile(delays, 99)}, nil
}
