package work

import (
	_ "embed"
	"fmt"
	"math"
	"strings"
	"time"
)

//go:embed nnpack-loops.tsv
var recording string

// Maker turns durations into steps of spin.
type Maker struct{ StepNanoseconds float64 }

func (m Maker) steps(nanoseconds float64) uint64 {
	return uint64(math.Round(nanoseconds / m.StepNanoseconds * 65536))
}

// Empty is a loop of items that do nothing.
func (Maker) Empty(items int) []Loop {
	return []Loop{{Shape: Empty, RangeI: items, RangeJ: 1, TileI: 1, TileJ: 1}}
}

// Uniform is a loop of items that take equally long.
func (m Maker) Uniform(items int, each time.Duration) []Loop { return m.Skewed(items, 0, items, each) }

// Skewed is a loop in which only the items from from to to take time.
func (m Maker) Skewed(items, from, to int, each time.Duration) []Loop {
	return []Loop{{Items, items, 1, 1, 1, from, to, m.steps(float64(each))}}
}

// Replay is the recorded loops of a network.
func (m Maker) Replay(network string) (loops []Loop) {
	shapes := map[string]Shape{"1d_tiled": Tiled1D, "2d": Plain2D, "2d_tiled": Tiled2D}
	for line := range strings.Lines(recording) {
		rest, ours := strings.CutPrefix(line, network+"\t")
		if !ours {
			continue
		}
		var l Loop
		var layer, shape string
		var serial float64
		if _, err := fmt.Sscan(rest, &layer, &shape, &l.RangeI, &l.RangeJ, &l.TileI, &l.TileJ, &serial); err != nil {
			panic(fmt.Sprintf("nnpack-loops.tsv: %q: %v", line, err))
		}
		l.Shape, l.Steps = shapes[shape], m.steps(serial/float64(l.RangeI*l.RangeJ))
		loops = append(loops, l)
	}
	return loops
}
