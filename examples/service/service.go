package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"runtime/pprof"

	"github.com/pthreadpool/pthreadpool"
)

const maxRequestBytes = 1 << 20

type service struct {
	pool  *pthreadpool.Pool
	limit int // of one request's threads, so that a large batch leaves some to the others
	model *model
}

// classify answers a JSON list of inputs with a list of their classes.
func (s *service) classify(w http.ResponseWriter, r *http.Request) {
	inputs, err := s.readInputs(w, r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var classes []int
	// Do labels this goroutine, and the view labels the workers that help it.
	pprof.Do(r.Context(), pprof.Labels("client", r.UserAgent()), func(ctx context.Context) {
		classes, err = s.model.classify(s.pool.WithLimit(s.limit).WithContext(ctx), inputs)
	})
	if err != nil { // the client has gone, and the classes are incomplete
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(classes) // fails only if the client has gone
}

func (s *service) readInputs(w http.ResponseWriter, r *http.Request) (inputs [][]float32, err error) {
	// The server notices that a client has gone only once the body has been read to its end.
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(body, &inputs); err != nil {
		return nil, fmt.Errorf("the body must be a JSON list of lists of numbers: %w", err)
	}
	for n, input := range inputs {
		if len(input) != s.model.features {
			return nil, fmt.Errorf("input %d has %d numbers, but the model takes %d", n, len(input), s.model.features)
		}
	}
	return inputs, nil
}
