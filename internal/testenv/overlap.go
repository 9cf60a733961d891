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

// NewOverlap returns one whose tiles wait until that many have run at once. They
// hang if that never happens.
func NewOverlap(wanted int) *Overlap { return &Overlap{wanted: wanted, reached: make(chan struct{})} }

// Tile is a kernel. It sleeps, so that any further thread has time to come.
func (o *Overlap) Tile() { o.During(func() { time.Sleep(200 * time.Microsecond) }) }

// During is Tile with other work.
func (o *Overlap) During(work func()) {
	o.add(1)
	defer o.add(-1)
	<-o.reached
	work()
}

func (o *Overlap) add(change int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.running += change; o.running > o.most {
		if o.most = o.running; o.most == o.wanted {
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
