package tensor

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCompareSeesWrongResults(t *testing.T) {
	want := []float64{1, 2}
	require.NoError(t, Compare(want, []float32{1.000001, 2}))
	require.ErrorContains(t, Compare(want, []float32{1, 2.001}), "value 1")
	require.ErrorContains(t, Compare(want, []float32{float32(math.NaN()), 2}), "value 0")
	require.ErrorContains(t, Compare(want, []float32{1}), "must have 2")
}

func TestTransposeTakesEachMatrixOfABatch(t *testing.T) {
	got := make([]byte, 12)
	Transpose(got, []byte("abcdefABCDEF"), 2, 3)
	assert.Equal(t, "adbecfADBECF", string(got))
}
