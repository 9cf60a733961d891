package sched

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pthreadpool/pthreadpool/internal/marks"
)

// counts are the steps of one loop on a pool whose workers all sleep.
type counts struct{ wakeUps, waves, claims, steals int }

// countSteps plays the workers itself. Real threads take about equally long to wake, so
// it starts the woken workers in waves. Once all have come they advance in
// step, except that each tile of the first share takes heaviness steps.
func countSteps(t *testing.T, threads, tiles, heaviness int) (c counts) {
	s := newScheduler(threads, 0)
	for id := 1; id < threads; id++ {
		s.asleep.add(id)
	}
	var workers sync.WaitGroup
	var claims atomic.Int32
	allHaveCome := make(chan struct{})
	wakeWave := func() (woken int) {
		var wave []*worker
		for id := range s.workers {
			w := &s.workers[id]
			if len(w.wakeUp) > 0 {
				<-w.wakeUp
				wave = append(wave, w)
			}
		}
		for _, w := range wave {
			before := claims.Load()
			workers.Go(func() {
				w.mark, w.deadline = marks.Enter(marks.Worker, s.Owner), Forever
				defer w.mark.Leave()
				w.policy.NoteRunning()
				w.policy.Busy = &marks.Busy{Since: Forever} // it would not come back from giving way
				defer w.policy.NoteStopping()
				w.afterWakeUp()
				w.poll()
			})
			await(func() bool { return claims.Load() > before })
		}
		return len(wave)
	}
	run(t, s, tiles, func(block Block, _ int) {
		if claims.Add(1) == 1 {
			firstRecord(s).policy.Busy = &marks.Busy{Since: Forever} // a caller that gave way would fall out of step
			for wakeWave() > 0 {
				c.waves++
			}
			close(allHaveCome)
		}
		<-allHaveCome
		steps := block.End - block.First
		if block.First < tiles/threads {
			steps *= heaviness
		}
		for range steps {
			runtime.Gosched()
		}
	})
	workers.Wait()
	stats := s.Stats()
	c.wakeUps, c.claims, c.steals = int(stats.WakeUps), int(claims.Load()), int(stats.Steals)
	return c
}

// TestManyCoreModel prints the table of docs/performance.md.
func TestManyCoreModel(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // where yielding goroutines run in rotation
	table := "\n| threads | tiles | first share | wake-ups | waves | claims | steals |\n" +
		"| --- | --- | --- | --- | --- | --- | --- |\n"
	for _, row := range []struct{ threads, tiles, heaviness, waves int }{
		{4, 256, 1, 2}, {16, 1024, 1, 3}, {64, 4096, 1, 3}, {256, 16384, 1, 4}, {1024, 65536, 1, 5},
		{256, 16384, 100, 4}, {256, 4, 1, 2},
	} {
		c, places := countSteps(t, row.threads, row.tiles, row.heaviness), min(row.threads, row.tiles)
		assert.Equal(t, places-1, c.wakeUps)
		assert.Equal(t, row.waves, c.waves)
		assert.LessOrEqual(t, c.steals, 2*places)
		table += fmt.Sprintf("| %d | %d | × %d | %d | %d | %d | %d |\n",
			row.threads, row.tiles, row.heaviness, c.wakeUps, c.waves, c.claims, c.steals)
	}
	t.Log(table)
}

// The threads of a loop whose shares are all empty take turns, each to try one share.
func TestTriesAtEmptySharesGrowWithTheThreads(t *testing.T) {
	for _, threads := range []int{2, 3, 64, 1024} {
		l, c := firstRecord(newScheduler(threads, 0)), &planOf(threads, threads, Tiled).partition
		from, tries := make([]int, threads), 0
		for place := range from {
			from[place] = place
		}
		for slices.Max(from) >= 0 {
			for place, empty := range from {
				if empty >= 0 {
					from[place] = l.nextShare(c, empty, place)
					tries++
				}
			}
		}
		assert.LessOrEqual(t, tries, 3*threads)
	}
}
