package pthreadpool_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	pp "github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

func TestAFewAdjacentHeavyItemsSpreadInEveryShape(t *testing.T) {
	testenv.EachEngine(t, func(t *testing.T, engine testenv.Engine) {
		pool := engine.New(2)
		for _, s := range shapes {
			t.Run(s.name, func(t *testing.T) {
				testenv.AssertHeavyItemsSpread(t, func(n int, item func(int)) {
					d := dims{[4]int{1, 1, 1, 1}, [4]int{1, 1, 1, 1}}
					d.ranges[s.rank-1] = n
					s.bind(func(b box) { item(b.start[s.rank-1]) })(pool, d)
				})
			})
		}
		t.Run("For", func(t *testing.T) {
			testenv.AssertHeavyItemsSpread(t, func(n int, item func(int)) {
				assert.NoError(t, pool.For(t.Context(), []pp.Dim{pp.Untiled(n)}, func(tile pp.Tile) error {
					item(tile.Start[0])
					return nil
				}))
			})
		})
	})
}
