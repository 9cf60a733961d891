package shape

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzTiles compares the count with exact arithmetic, and Step with Seek.
func FuzzTiles(f *testing.F) {
	f.Add(10, 7, 3, 2, 5)
	f.Add(math.MaxInt, 1, math.MaxInt-1, 1, 0)
	f.Add(math.MaxInt, 2, 1, 1, 0)
	f.Add(0, math.MaxInt, 0, 0, 0)
	f.Add(-1, 3, 1, 0, 0)
	f.Add(3, math.MaxInt, 1, math.MaxInt/3+1, 2)
	f.Fuzz(func(t *testing.T, rangeI, rangeJ, tileI, tileJ, pick int) {
		i, j := Axis{Range: rangeI, Tile: tileI}, Axis{Range: rangeJ, Tile: tileJ}
		tiles, err := Tiles(Lettered, &i, &j)
		empty := rangeI == 0 || rangeJ == 0
		if min(rangeI, rangeJ, tileI, tileJ) < 0 || !empty && min(tileI, tileJ) == 0 {
			require.ErrorContains(t, err, "but must")
			return
		}
		want := big.NewInt(0)
		if !empty {
			want.Mul(exactCount(rangeI, tileI), exactCount(rangeJ, tileJ))
		}
		if want.Cmp(big.NewInt(math.MaxInt)) > 0 {
			require.ErrorContains(t, err, "overflow")
			return
		}
		require.NoError(t, err)
		require.EqualValues(t, want.Int64(), tiles)
		if empty {
			return
		}

		seek := func(tile int) (at [2]int) {
			at[1], tile = j.Seek(tile)
			at[0], _ = i.Seek(tile)
			return at
		}
		tile := int(uint(pick) % uint(tiles))
		at := seek(tile)
		end := at[1] + j.Size(at[1])
		require.True(t, at[1] >= 0 && at[1] < end && end <= rangeJ && end-at[1] <= tileJ)
		if j.Step(&at[1]) {
			require.Equal(t, rangeJ, end)
			i.Step(&at[0])
		} else {
			require.Equal(t, end, at[1])
		}
		require.Equal(t, seek((tile+1)%tiles), at)
	})
}

func exactCount(length, tile int) *big.Int {
	sum := new(big.Int).Add(big.NewInt(int64(length)), big.NewInt(int64(tile-1)))
	return sum.Div(sum, big.NewInt(int64(tile)))
}
