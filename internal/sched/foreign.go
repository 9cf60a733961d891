package sched

import "sync/atomic"

// A Foreign body is written in C. Returning to Go for each block would cost a short loop several
// per cent, so it may claim the blocks that follow its own by itself.

// Claims lets a Body do for a while what Over does at the end of a block. If the word's first
// unclaimed tile is the block's End, the Body may claim half of the tiles that are left, but at
// least 1 and at most Most. It adds their number to the word, by a compare-and-swap, and to End.
type Claims struct {
	// Word has the share's first unclaimed tile in its low 32 bits, and their end in the next 30.
	Word *uint64
	Most int
	// Until is the tile from which it must leave the claiming to Over again.
	Until int
	// Signal must be read after each tile. Unless it is 0, the Body must ask Over before the next.
	Signal *atomic.Uint32
}

// Claims has an Until of 0 if the Body may claim nothing. The Body must call ExtendTo afterwards.
// With eachTile, the signal is always raised if a context can end, so that Over asks the context
// after each tile. Otherwise it is asked about once in each blockTime.
func (b *Block) Claims(eachTile bool) Claims {
	claims, r := Claims{Signal: neverRaised}, b.runner
	if eachTile {
		claims.Signal = b.signal
	} else if r != nil {
		claims.Signal = &r.loop.signal
	}
	if r != nil && r.from == r.place && r.cut.timed && r.cut.unitBits == 0 {
		claims.Word, claims.Most = &r.loop.shares[r.place].word, int(r.pace.most)
		claims.Until = r.first + r.pace.quota - r.pace.tiles
	}
	return claims
}

// ExtendTo notes that the Body has claimed the tiles up to end.
func (b *Block) ExtendTo(end int) {
	if end != b.End {
		b.End, b.runner.end = end, end
	}
}
