package profile

import (
	"math/bits"
	"slices"
	"time"
)

// A row's speed-up is measured by running a few of its calls on one thread. They are its samples.

const (
	// firstSample is the number of the first call that is a sample. Later calls are samples if their number is
	// a power of two.
	firstSample = 4
	// sampleBudget ends a row's samples once they have taken this long together.
	sampleBudget = time.Second
)

// samples has what a row's calls on one thread have shown.
type samples struct {
	begun    uint64    // the calls that could have had helpers, samples included
	lengths  []float64 // of the samples, in nanoseconds
	spent    time.Duration
	parallel evidence // the length of the other calls
	callOfC  evidence // the time between calls of C, in the samples in which a Go kernel made very many
}

// wantsSample reports whether the call that begins now should run on one thread.
func (s *samples) wantsSample() bool {
	s.begun++
	return s.begun >= firstSample && bits.OnesCount64(s.begun) == 1 && s.spent < sampleBudget
}

func (s *samples) addSample(c call) {
	s.lengths = append(s.lengths, float64(c.length))
	s.spent += c.length
	if c.alone && c.callsOfC >= manyCallsOfC && c.length < time.Duration(c.callsOfC)*shortCallOfC {
		s.callOfC.add(float64(c.length) / float64(c.callsOfC))
	}
}

// speedUp is the time on one thread divided by the usual time, or 0 if either is unknown.
func (s *samples) speedUp() float64 {
	if len(s.lengths) == 0 || s.parallel.calls == 0 {
		return 0
	}
	return s.serialLength() / s.parallel.mean()
}

// serialLength is the median length of the samples. Of two middle values it takes the shorter, since a
// disturbance can only lengthen a sample.
func (s *samples) serialLength() float64 {
	return slices.Sorted(slices.Values(s.lengths))[(len(s.lengths)-1)/2]
}
