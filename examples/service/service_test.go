package main

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/examples/internal/tensor"
	"github.com/pthreadpool/pthreadpool/examples/internal/testpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
	"github.com/pthreadpool/pthreadpool/pooltest"
)

// start serves s on a free port until the test ends.
func start(t *testing.T, s *service) (url string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	var server sync.WaitGroup
	server.Go(func() { assert.NoError(t, serve(t.Context(), listener, s)) })
	t.Cleanup(server.Wait)
	return "http://" + listener.Addr().String()
}

var client = http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

func call(ctx context.Context, method, url, body string) (status int, answer string, err error) {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return 0, "", err
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	return response.StatusCode, string(text), err
}

func asJSON(t *testing.T, value any) string {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func publishedStats(t *testing.T, url string) pthreadpool.Stats {
	_, answer, err := call(t.Context(), "GET", url+"/debug/vars", "")
	require.NoError(t, err)
	var published struct {
		Service struct{ Pool pthreadpool.Stats }
	}
	require.NoError(t, json.Unmarshal([]byte(answer), &published))
	return published.Service.Pool
}

func TestTheModelPicksTheHighestScore(t *testing.T) {
	m := &model{features: 2, hidden: [][]float32{{1, 0}, {0, 1}}, output: [][]float32{{-1, -1}, {1, -2}, {-2, 1}}}
	classes, err := m.classify(nil, [][]float32{{3, 1}, {1, 3}, {-1, -5}})
	require.NoError(t, err)
	assert.Equal(t, []int{1, 2, 0}, classes)
}

func TestClassifyIsRightHoweverItIsRun(t *testing.T) {
	m := newModel(2, 32, 50)
	inputs := slices.Collect(slices.Chunk(tensor.Random(1, 2*100, 1), 2))
	pooltest.Check(t, func(pool *pthreadpool.Pool) []int {
		classes, err := m.classify(pool.WithLimit(4).WithContext(t.Context()), inputs)
		require.NoError(t, err)
		return classes
	})
}

func TestOverlappingRequestsGetTheSerialAnswers(t *testing.T) {
	m := newModel(2, 32, 50)
	testpool.Each(t, func(t *testing.T, pool *pthreadpool.Pool) {
		url := start(t, &service{pool: pool, limit: 2, model: m})
		var requests sync.WaitGroup
		for request := range 8 {
			inputs, classes := [][]float32{}, []int{}
			for input := range slices.Chunk(tensor.Random(uint64(request), 2*50*request, 0.5), 2) {
				// The service scales each input, and the rounding of that can decide a near tie.
				largest := max(input[0], -input[0], input[1], -input[1])
				scaled := []float32{input[0] / largest, input[1] / largest}
				inputs = append(inputs, input)
				classes = append(classes, m.classOf(scaled, make([]float32, 32)))
			}
			body, want := asJSON(t, inputs), asJSON(t, classes)
			requests.Go(func() {
				_, answer, err := call(t.Context(), "POST", url+"/classify", body)
				if assert.NoError(t, err) {
					assert.JSONEq(t, want, answer)
				}
			})
		}
		requests.Wait()
	})
}

func TestExpvarShowsThatARequestKeptToItsLimit(t *testing.T) {
	url := start(t, &service{pool: testpool.New(t, pthreadpool.WithThreads(3)), limit: 1, model: newModel(1, 64, 100)})
	_, _, err := call(t.Context(), "POST", url+"/classify", "["+strings.Repeat("[1],", 999)+"[1]]")
	require.NoError(t, err)
	stats := publishedStats(t, url)
	assert.EqualValues(t, 2, stats.SerialLoops)
	assert.Equal(t, []uint64{2000, 0, 0}, stats.TilesByThread)
}

func TestWorkStopsOnceTheClientHasGone(t *testing.T) {
	const inputs = 100_000 // far more than can run before the client leaves
	url := start(t, &service{pool: testpool.New(t, pthreadpool.WithThreads(2)), model: newModel(1, 1000, 1000)})
	ctx, leave := context.WithCancel(t.Context())
	var request sync.WaitGroup
	request.Go(func() {
		_, _, err := call(ctx, "POST", url+"/classify", "["+strings.Repeat("[1],", inputs-1)+"[1]]")
		assert.ErrorIs(t, err, context.Canceled)
	})
	testenv.Await(t, "the second loop runs", func() bool { return publishedStats(t, url).Loops == 2 })
	leave()
	request.Wait()
	testenv.Await(t, "the loop ends", func() bool { return publishedStats(t, url).RunningLoops == 0 })
	tiles := publishedStats(t, url).TilesByThread
	assert.Less(t, tiles[0]+tiles[1], uint64(2*inputs))
}

func TestABadRequestIsToldWhy(t *testing.T) {
	url := start(t, &service{model: newModel(2, 4, 4)})
	for message, body := range map[string]string{
		"input 1 has 3 numbers": "[[1,2],[1,2,3]]",
		"must be a JSON list":   "{",
		"too large":             strings.Repeat(" ", maxRequestBytes+1),
	} {
		status, answer, err := call(t.Context(), "POST", url+"/classify", body)
		require.NoError(t, err)
		assert.Equal(t, http.StatusBadRequest, status)
		assert.Contains(t, answer, message)
	}
}
