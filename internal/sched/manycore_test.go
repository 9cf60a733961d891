package sched

import (
	"fmt"
	"math/bits"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

// model counts the steps of one loop on a pool whose workers all sleep. The
// threads are goroutines that take turns, so it shows counts and no times.
type model struct {
	mu      sync.Mutex
	changed sync.Cond
	counts  map[eventKind][]int // by thread

	// Real threads take about equally long to wake, so wake-ups come in waves.
	wave    []int // by thread
	pending []int // by wave, the woken workers that have not joined yet
	joined  []bool
}

func (m *model) observe(e event, thread int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	defer m.changed.Broadcast()
	m.counts[e.kind][thread]++
	switch {
	case e.kind == eventWake && m.wave[e.woken] == 0:
		m.wave[e.woken] = m.wave[thread] + 1
		m.pending[m.wave[e.woken]]++
	case e.kind == eventWoken && !m.joined[thread]:
		for m.wave[thread] == 0 || m.pending[m.wave[thread]-1] > 0 {
			m.changed.Wait()
		}
	case e.kind == eventJoin && !m.joined[thread]:
		m.joined[thread] = true
		m.pending[m.wave[thread]]--
	}
}

func (m *model) total(kinds ...eventKind) (sum int) {
	for _, kind := range kinds {
		for _, count := range m.counts[kind] {
			sum += count
		}
	}
	return sum
}

func runModel(t *testing.T, threads, tiles int) *model {
	m := &model{counts: map[eventKind][]int{}, wave: make([]int, threads), pending: make([]int, threads+1), joined: make([]bool, threads)}
	m.changed.L = &m.mu
	for kind := eventTicket; kind <= eventSteal; kind++ {
		m.counts[kind] = make([]int, threads)
	}
	s := New(threads, 0, 0)
	s.observe = m.observe
	stop := serve(s.Begin(0))
	allAsleep := func() bool {
		m.mu.Lock()
		defer m.mu.Unlock()
		return m.total(eventSleepers) == threads-1
	}
	for !allAsleep() {
		runtime.Gosched()
	}
	clear(m.counts[eventSleepers])

	// The loop lasts until every thread has come, and then they advance in step.
	var arrived sync.WaitGroup
	arrived.Add(min(threads, tiles))
	first := make([]sync.Once, threads)
	run(t, s, tiles, func(_, thread int) {
		first[thread].Do(func() {
			arrived.Done()
			arrived.Wait()
		})
		runtime.Gosched()
	})
	stop()
	return m
}

// TestManyCoreModel prints the table of docs/performance.md.
func TestManyCoreModel(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // where yielding goroutines take fair turns
	table := "\n| threads | tiles | wake-ups | waves | claims | steals | probes | most probes by a thread | ticket writes | sleeper-count writes |\n" +
		"| --- | --- | --- | --- | --- | --- | --- | --- | --- | --- |\n"
	for _, c := range [][2]int{{4, 256}, {16, 1024}, {64, 4096}, {192, 12288}, {256, 16384}, {192, 4}} {
		threads, tiles := c[0], c[1]
		m := runModel(t, threads, tiles)
		lanes, waves := min(threads, tiles), slices.Max(m.wave)
		assert.Equal(t, bits.Len(uint(lanes-1)), waves, "waking is a binary tree")
		assert.Len(t, slices.DeleteFunc(slices.Clone(m.wave), func(wave int) bool { return wave != 1 }), 1, "the caller wakes one")
		assert.Zero(t, slices.Max(append(m.wave[lanes:], 0)), "workers with no lane sleep on")
		if tiles > 1000 {
			assert.Less(t, m.total(eventTicket), m.total(eventClaim)/2, "the ticket takes no write for each chunk")
		}
		table += fmt.Sprintf("| %d | %d | %d | %d | %d | %d | %d | %d | %d | %d |\n", threads, tiles, m.total(eventWake), waves,
			m.total(eventClaim), m.total(eventSteal), m.total(eventProbe), slices.Max(m.counts[eventProbe]),
			m.total(eventTicket), m.total(eventWake, eventSleepers))
	}
	t.Log(table)
}
