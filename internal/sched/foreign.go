package sched

import "sync/atomic"

// A Foreign body is written in C. Returning to Go for each block would cost a short loop several per cent, so
// the body may claim the blocks that follow its present one without returning.

// Claims lets a Body claim further blocks from its own share, without calling Over. If the word's
// first unclaimed tile is the block's End, the Body may claim half of the tiles that are left, but at
// least 1 and at most Most. It adds their number to the word, by a compare-and-swap, and to End.
type Claims struct {
	// Word has the share's first unclaimed tile in its low 32 bits, and the share's end in the next 30.
	Word *uint64
	Most int
	// Until ends the Body's own claims: once End has reached it, only Over may claim.
	Until int
	// Signal must be read after each tile. Unless it is 0, the Body must ask Over before the next.
	Signal *atomic.Uint32
}

// Claims returns what the Body may claim. An Until of 0 means that it may claim nothing. The Body must call
// ExtendTo afterwards. Until makes it call Over about once in each blockTime, since only Over checks the
// contexts.
func (b *Block) Claims() Claims {
	claims, r := Claims{Signal: neverRaised}, b.runner
	if r != nil {
		claims.Signal = &r.loop.signal
	}
	if r != nil && r.from == r.place && r.partition.timed && r.partition.unitBits == 0 {
		claims.Word, claims.Most = &r.loop.shares[r.place].word, int(r.sizer.most)
		claims.Until = r.first + r.sizer.quota - r.sizer.tiles
	}
	return claims
}

// ExtendTo notes that the Body has claimed the tiles up to end.
func (b *Block) ExtendTo(end int) {
	if end != b.End {
		b.End, b.runner.end = end, end
	}
}
