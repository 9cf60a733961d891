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
	limit int // the most threads for one request, so that a large batch leaves some for other requests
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
	// pprof.Do labels this goroutine in profiles. The view takes the same labels from ctx, and
	// gives them to the workers that help with its loops.
	pprof.Do(r.Context(), pprof.Labels("client", r.UserAgent()), func(ctx context.Context) {
		classes, err = s.model.classify(s.pool.WithLimit(s.limit).WithContext(ctx), inputs)
	})
	if err != nil { // the client has disconnected, so the loops stopped early
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(classes) // fails only if the client has disconnected
}

func (s *service) readInputs(w http.ResponseWriter, r *http.Request) (inputs [][]float32, err error) {
	// Read the whole body first. Until then, the server cannot notice that the client has
	// disconnected, and so does not cancel the request's context.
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
