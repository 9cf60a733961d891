package tensor

import (
	"math"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAlignedStartsOnACacheLine(t *testing.T) {
	for n := 1; n < 300; n++ {
		values := Aligned(n)
		require.Len(t, values, n)
		require.Zero(t, reflect.ValueOf(values).Pointer()%64)
	}
}

func TestCompareSeesWrongResults(t *testing.T) {
	want := []float64{1, 2}
	require.NoError(t, Compare(want, []float32{1.000001, 2}))
	require.ErrorContains(t, Compare(want, []float32{1, 2.001}), "value 1")
	require.ErrorContains(t, Compare(want, []float32{float32(math.NaN()), 2}), "value 0")
	require.ErrorContains(t, Compare(want, []float32{1}), "must have 2")
}

func TestWindowOutput(t *testing.T) {
	out, err := Window{Size: 3, Stride: 2, Padding: 1}.Output(Shape{2, 3, 7, 10}, 5)
	require.NoError(t, err)
	assert.Equal(t, Shape{2, 5, 4, 5}, out)
}

func TestTransposeTakesEachMatrixOfABatch(t *testing.T) {
	got := make([]byte, 12)
	Transpose(got, []byte("abcdefABCDEF"), 2, 3)
	assert.Equal(t, "adbecfADBECF", string(got))
}
