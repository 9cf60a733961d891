package policy

// shortStreak is how many times in a row a loop or a burst must have been short before it is expected to be
// short.
const shortStreak = 4

// history remembers which loops, and which bursts, were short. It is a hash table with one key in each slot. A
// new key replaces the old one only if its loop or burst was short.
type history [64]struct{ key, streak uint32 }

func (h *history) isShort(key uint32) bool {
	slot := &h[key>>26]
	return slot.key == key && slot.streak >= shortStreak
}

func (h *history) note(key uint32, short bool) {
	slot := &h[key>>26]
	switch {
	case short && slot.key == key:
		slot.streak = min(slot.streak+1, shortStreak)
	case short:
		slot.key, slot.streak = key, 1
	case slot.key == key:
		slot.streak = 0
	}
}
