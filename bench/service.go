package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"time"
)

// This file measures loops inside a program that also serves requests.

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
