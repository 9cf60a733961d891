package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/examples/internal/pooltest"
)

func TestClassifierMatchesFloat64(t *testing.T) {
	pooltest.Each(t, func(t *testing.T, pool *pthreadpool.Pool) {
		_, err := classify(pool)
		require.NoError(t, err)
	})
}
