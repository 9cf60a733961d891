package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// This file measures loops inside a program that also serves requests, timers and sockets.

// service is an HTTP server on the loopback interface, with a client for each of a job's requests.
type service struct {
	url     string
	clients []*http.Client
}

// startService leaves the server running until the process ends.
func startService(requests []func()) *service {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n, _ := strconv.Atoi(r.URL.RawQuery)
		requests[n]()
		_, _ = io.WriteString(w, "done") // the client reports a failure
	}))
	s := &service{url: server.URL}
	for range requests {
		s.clients = append(s.clients, &http.Client{Transport: new(http.Transport)})
	}
	return s
}

func (s *service) get(client int) error {
	response, err := s.clients[client].Get(fmt.Sprint(s.url, "?", client))
	if err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, response.Body)
	return errors.Join(err, response.Body.Close())
}

// time has each client send requests one after another. The reading's time is the mean time between
// two answers, and its p99 is of the time that a client waited.
func (s *service) time(length slice) (reading, error) {
	start := time.Now().Add(length.warmUp)
	end := start.Add(length.budget)
	latencies, errs := make([][]float64, len(s.clients)), make([]error, len(s.clients))
	var clients sync.WaitGroup
	for n := range s.clients {
		clients.Go(func() {
			for sent := time.Now(); errs[n] == nil && (sent.Before(end) || latencies[n] == nil); sent = time.Now() {
				errs[n] = s.get(n)
				if time.Now().After(start) {
					latencies[n] = append(latencies[n], float64(time.Since(sent)))
				}
			}
		})
	}
	clients.Wait()
	if err := errors.Join(errs...); err != nil {
		return reading{}, err
	}
	all := slices.Concat(latencies...)
	return reading{time: float64(time.Since(start)) / float64(len(all)), p99: quantile(all, 99)}, nil
}

// A probe waits for something, and returns how late that came.
type probe func() (late time.Duration, err error)

func sleepProbe() (time.Duration, error) {
	start := time.Now()
	time.Sleep(time.Millisecond)
	return time.Since(start) - time.Millisecond, nil
}

// newEchoProbe returns a probe that sends a byte to a goroutine over the loopback interface, and waits
// for the byte to come back. The connection stays open until the process ends.
func newEchoProbe() (probe, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	client, errDial := net.Dial("tcp", listener.Addr().String())
	if errDial != nil {
		return nil, errDial
	}
	server, errAccept := listener.Accept()
	if err := errors.Join(errAccept, listener.Close()); err != nil {
		return nil, err
	}
	go func() { _, _ = io.Copy(struct{ io.Writer }{server}, struct{ io.Reader }{server}) }() // the wrappers rule out splice
	message := make([]byte, 1)
	return func() (time.Duration, error) {
		time.Sleep(time.Millisecond) // back-to-back echoes would keep a processor to themselves
		start := time.Now()
		_, err := client.Write(message)
		if err == nil {
			_, err = client.Read(message)
		}
		return time.Since(start), err
	}, nil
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
