package profile

import (
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pthreadpool/pthreadpool/internal/shape"
)

const µs = time.Microsecond

// measured is a made-up call.
type measured struct {
	call
	places []placeUsage
}

// busy describes a thread that ran tiles without a break, from began to left.
func busy(tiles int, began, left time.Duration) placeUsage {
	return placeUsage{tiles: tiles, began: began, left: left, busy: left - began}
}

func on(threads int, places ...placeUsage) measured {
	m := measured{call{threads: threads, alone: true}, places}
	for _, s := range places {
		m.tiles += s.tiles
		m.length = max(m.length, s.left)
	}
	m.kernelCalls = m.tiles
	return m
}

func (m measured) but(change func(*call)) measured {
	change(&m.call)
	return m
}

func (r *row) with(calls int, m measured) *row {
	for range calls {
		r.add(m.call, usageOf(m.places))
	}
	return r
}

func asleep(c *call) { c.sleptForWantOfSection = true }

var (
	good        = on(2, busy(32, 0, 100*µs), busy(32, µs, 101*µs))
	short       = on(2, busy(8, 0, 400))
	tiny        = on(2, busy(5000, 0, 10*µs), busy(5000, 0, 10*µs))
	oneTile     = on(4, busy(1, 0, 100*µs))
	slowTile    = on(2, busy(1, 0, 100*µs), busy(31, 0, 20*µs))
	lateStart   = on(2, busy(48, 0, 90*µs), busy(16, 60*µs, 90*µs))
	descheduled = on(2, busy(7, 0, 2*µs), busy(1, 0, 8000*µs))
)

func TestEachKindOfWasteHasItsSentence(t *testing.T) {
	for want, m := range map[string]measured{
		"only 2.2 µs of work":                    on(2, busy(32, 0, 1100), busy(32, 500, 1600)),
		"wait 50 µs for one slow tile":           on(2, busy(1, 0, 100*µs), busy(31, 30*µs, 50*µs)),
		"only 400 ns of work":                    short,
		"takes only 2 ns, so the calls dominate": tiny,
		"at least 500 times as large":            tiny,
		"too few tiles, 1 for 4 threads":         oneTile,
		"into at least 16":                       oneTile.but(asleep),
		"too few tiles, 3 for 2 threads":         on(2, busy(2, 0, 100*µs), busy(1, 0, 50*µs)),
		"wait 80 µs for one slow tile":           slowTile,
		"wait 90 µs for one slow tile":           on(4, busy(1, 0, 100*µs), busy(9, 0, 10*µs), busy(9, 0, 10*µs), busy(9, 0, 10*µs)),
		"asleep in 100% of the calls":            on(2, busy(16, 0, 30*µs)).but(asleep),
		"which lost 30 µs each":                  lateStart.but(asleep),
		"which lost 25 µs each":                  on(2, busy(1, 0, 50*µs), busy(1, 50*µs, 100*µs)).but(asleep),
		"A call waits 300 µs for its turn":       good.but(func(c *call) { c.turnWait = 300 * µs }),
	} {
		assert.Contains(t, new(row).with(10, m).advice(), want)
	}
	assert.Contains(t, (&row{merged: true}).with(1, slowTile).advice(), "one slow part: use Compute1D")
}

func TestAGoodLoopHasNoAdvice(t *testing.T) {
	for name, m := range map[string]measured{
		"even":                         good,
		"a tile for each thread":       on(2, busy(1, 0, 100*µs), busy(1, µs, 101*µs)),
		"a sleep that cost little":     good.but(asleep),
		"a short wait for the turn":    good.but(func(c *call) { c.turnWait = 5 * µs }),
		"short, on one thread":         on(1, busy(8, 0, 400)),
		"one tile, on one thread":      on(1, busy(1, 0, 100*µs)).but(asleep),
		"one tile, too short to cut":   on(2, busy(1, 0, 3*µs)),
		"small indices of Range":       tiny.but(func(c *call) { c.merged = true }),
		"one tile, beside other loops": oneTile.but(func(c *call) { c.alone = false }),
		"a worker with no processor":   lateStart,
		"stopped early":                short.but(func(c *call) { c.tiles = 1000 }),
		"on a clock that stands still": on(2, busy(8, 0, 0)),
	} {
		assert.Empty(t, new(row).with(10, m).advice(), name)
	}
}

func TestAThreadThatIsDescheduledChangesNoAdvice(t *testing.T) {
	numbers := regexp.MustCompile(`[\d.]`)
	for _, m := range []measured{good, short, tiny, slowTile, lateStart.but(asleep)} {
		want, got := new(row).with(20, m).advice(), new(row).with(20, m).with(1, descheduled).advice()
		assert.Equal(t, numbers.ReplaceAllString(want, ""), numbers.ReplaceAllString(got, ""))
	}
	assert.Contains(t, new(row).with(20, slowTile).with(1, descheduled).advice(), "wait 99.6 µs")
	lateByFar := on(2, busy(63, 0, 8000*µs), busy(1, 7990*µs, 8000*µs)).but(asleep)
	assert.Empty(t, new(row).with(20, good).with(1, lateByFar).advice())
}

func TestTwoThreadsOnOneCoreAreNoSlowTile(t *testing.T) {
	r := new(row)
	for range 10 {
		r.with(1, on(2, busy(2, 0, 130*µs))).with(1, on(2, busy(2, 0, 230*µs))).with(1, on(2, busy(1, 0, 240*µs), busy(1, 5*µs, 70*µs)))
	}
	assert.Empty(t, r.advice())
}

func TestASlowTileShowsThoughMostCallsHadNoHelper(t *testing.T) {
	r := new(row).with(3, slowTile).with(7, on(2, busy(32, 0, 120*µs)).but(asleep))
	assert.Contains(t, r.advice(), "one slow tile")
}

func sample(length time.Duration) measured {
	return on(2, busy(64, 0, length)).but(func(c *call) { c.isSample = true })
}

func TestALoopThatGainsLittleThoughBusyHasTheLikelyCauses(t *testing.T) {
	slowed := func(axes ...shape.Axis) *row {
		r := new(row)
		copy(r.description.Axes[:], axes)
		return r.with(20, good).with(3, sample(50*µs))
	}
	assert.InDelta(t, 0.5, slowed().speedUp(), 0.01)
	assert.Contains(t, slowed().advice(), "0.5 times the speed of one thread. They may write to the same cache lines")
	assert.Contains(t, slowed(shape.Axis{Range: 64, Tile: 64}, shape.Axis{Range: 256, Tile: 4}).advice(), "4 wide")

	assert.Empty(t, new(row).with(20, good).with(3, sample(190*µs)).advice())
	assert.Empty(t, new(row).with(20, good).with(1, sample(50*µs)).advice(), "one sample may be luck")
	assert.Empty(t, new(row).with(20, good.but(func(c *call) { c.alone = false })).with(3, sample(50*µs)).advice())
	assert.Empty(t, new(row).with(20, lateStart).with(3, sample(100*µs)).advice(), "its threads are not busy")
}

func TestFrequentCallsOfCHaveAdvice(t *testing.T) {
	calling := func(calls int64) *row {
		return new(row).with(20, good).with(3, sample(210*µs).but(func(c *call) { c.callsOfC = calls }))
	}
	assert.Contains(t, calling(3000).advice(), "calls C every 70 ns")
	assert.Empty(t, calling(64).advice())
}

func TestAShortLoopThatGainsHasNoAdvice(t *testing.T) {
	assert.Empty(t, new(row).with(10, short).with(2, sample(600)).advice())
	assert.NotEmpty(t, new(row).with(10, short).with(2, sample(300)).advice())
}
