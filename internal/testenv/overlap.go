package testenv

import (
	"strings"
	"sync"
	"testing"
	"time"
)

// Overlap measures how many tiles run at once, on any number of CPUs.
type Overlap struct {
	wanted  int
	reached chan struct{}

	mu            sync.Mutex
	running, most int
}

// NewOverlap returns an Overlap whose tiles wait until wanted tiles have run at the same time. They
// hang if that never happens.
func NewOverlap(wanted int) *Overlap { return &Overlap{wanted: wanted, reached: make(chan struct{})} }

// Tile is to be called by each tile. After the wait it sleeps briefly, so that if more threads than
// wanted can join the loop, they have time to do so.
func (o *Overlap) Tile() { o.During(func() { time.Sleep(200 * time.Microsecond) }) }

// During is like Tile, but calls work instead of sleeping.
func (o *Overlap) During(work func()) {
	o.add(1)
	defer o.add(-1)
	<-o.reached
	work()
}

func (o *Overlap) add(change int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.running += change
	if o.running > o.most {
		o.most = o.running
		if o.most == o.wanted {
			close(o.reached)
		}
	}
}

// Most is the most tiles that have run at once.
func (o *Overlap) Most() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.most
}

// AwaitSelecting waits until exactly count goroutines are blocked in a select
// somewhere under the named function.
func AwaitSelecting(t *testing.T, count int, function string) {
	t.Helper()
	Await(t, "the callers of "+function+" wait", func() bool {
		found := 0
		for stack := range strings.SplitSeq(Stacks(), "\n\n") {
			if strings.Contains(stack, "[select") && strings.Contains(stack, function+"(") {
				found++
			}
		}
		return found == count
	})
}
