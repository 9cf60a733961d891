package marks

import (
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMarksBelongToOneGoroutineAndOneOwner(t *testing.T) {
	var owners [6000]Owner // more goroutines than the buckets keep stacks for
	var entered, done sync.WaitGroup
	entered.Add(len(owners))
	for n := range owners {
		done.Go(func() {
			mine, others := &owners[n], &owners[(n+1)%len(owners)]
			outer, inner := Enter(Kernel, mine), Enter(Turn, others)
			entered.Done()
			entered.Wait()
			assert.True(t, Inside(Kernel|Hook, mine))
			assert.False(t, Inside(Kernel, others))
			assert.True(t, Inside(Turn, others))
			inner.Leave()
			assert.False(t, Inside(Turn, others))
			outer.Leave()
			runtime.Gosched()
			assert.Nil(t, innermost())
		})
	}
	done.Wait()
}

func TestAfterPreallocateEveryKeptStackHasAMark(t *testing.T) {
	for index := range buckets { // forget the stacks that other tests have made
		clear(buckets[index].kept[:])
	}
	mine := Enter(Kernel, nil)
	defer mine.Leave()
	Preallocate()
	assert.Same(t, mine, innermost(), "a stack that is in use stays")
	for index := range buckets {
		for n := range buckets[index].kept {
			s := buckets[index].kept[n].Load()
			require.NotNil(t, s)
			require.NotEmpty(t, s.marks)
			require.Same(t, s, s.marks[0].stack)
		}
	}
}

// waitInside starts a goroutine that has the turn of held, and waits for the turn of wanted until end
// is called.
func waitInside(t *testing.T, held, wanted *Owner) (end func()) {
	waiting, release := make(chan struct{}), make(chan struct{})
	var done sync.WaitGroup
	done.Go(func() {
		defer Enter(Turn, held).Leave()
		assert.True(t, Wait(Turn, wanted, func() {
			close(waiting)
			<-release
		}))
	})
	<-waiting
	return func() {
		close(release)
		done.Wait()
	}
}

func TestOnlyAWaitThatClosesACycleIsRefused(t *testing.T) {
	var a, b, c, d Owner
	mayWait := func(kinds Kind, owner *Owner) bool { return Wait(kinds, owner, func() {}) }
	defer Enter(Turn, &c).Leave()
	endFirst, endSecond := waitInside(t, &a, &b), waitInside(t, &b, &c)
	assert.False(t, mayWait(Turn, &c))
	assert.False(t, mayWait(Turn, &b))
	assert.False(t, mayWait(Turn|Loan, &a))
	assert.True(t, mayWait(Loan, &a))
	assert.True(t, mayWait(Turn, &d))
	endSecond()
	assert.True(t, mayWait(Turn, &a))
	endFirst()
	assert.Empty(t, waits.edges)
}

func TestABurstLeavesNoStackOrMarkThatIsNotKept(t *testing.T) {
	var b bucket
	var stacks []*stack
	for id := range uintptr(100) {
		stacks = append(stacks, b.take(id+1))
	}
	for n, s := range stacks {
		assert.Same(t, s, b.find(uintptr(n+1)))
		s.marks = make([]*Mark, maxKeptMarks+1)
		s.release()
		assert.Nil(t, b.find(uintptr(n+1)))
	}
	assert.Nil(t, b.overflow)
	assert.Nil(t, b.kept[0].Load().marks)
}
