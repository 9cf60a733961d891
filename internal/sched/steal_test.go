package sched

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAThiefOffersWhenOthersMayNotComeByThemselves(t *testing.T) {
	for name, c := range map[string]struct {
		found                       uint32
		solo, closed, victimEmptied bool
		offers                      bool
	}{
		"while the victim has tiles to show": {found: 8},
		"one tile behind a closed ticket":    {found: 1, closed: true},
		"two tiles behind a closed ticket":   {found: 2, closed: true, offers: true},
		"in a solo loop":                     {found: 2, solo: true, offers: true},
		"when no lane showed any meanwhile":  {found: 8, victimEmptied: true, offers: true},
	} {
		s := New(3, 0, 0)
		l := s.loops[0]
		l.publish(nil, Job{Tiles: 30}, 0, 3, c.solo)
		victim := &l.lanes[0].span
		victim.Store(l.latest.pack(span{0, c.found}))
		if c.closed {
			l.finish()
		}
		s.observe = func(e event, _ int) {
			if e.kind == eventSteal && c.victimEmptied {
				victim.Store(l.latest.pack(span{}))
			}
		}
		before := l.ticket()
		require.True(t, (&drainer{loop: l, plan: &l.latest, lane: 1, thread: 1}).steal(), name)
		assert.Equal(t, c.offers, l.ticket() != before && l.ticket().open(), name)
	}
}
