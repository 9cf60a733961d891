package sched

// A Foreign body is written in C. Returning to Go for each block would cost a short loop several
// per cent, so it may claim the blocks that follow its own by itself.

// Claims lets a Body do for a while what Over does at the end of a block. With End as the first
// tile of the share's word, it may claim min(Most, max(left/2, 1)) of the tiles that are left
// there, by adding that to the word in a compare-and-swap. Then End rises by as much.
type Claims struct {
	// Word has the share's first unclaimed tile in its low 32 bits, and their end in the next 30.
	Word *uint64
	Most int
	// Until is the tile from which it must leave the claiming to Over again.
	Until int
}

// Claims returns the zero value if the Body may claim nothing. It must call ExtendTo afterwards.
func (b *Block) Claims() Claims {
	r := b.runner
	if r == nil || r.from != r.place || !r.cut.timed || r.cut.unitBits > 0 {
		return Claims{}
	}
	return Claims{Word: &r.loop.shares[r.place].word, Most: int(r.pace.most), Until: r.first + r.pace.quota - r.pace.tiles}
}

// ExtendTo notes that the Body has claimed the tiles up to end.
func (b *Block) ExtendTo(end int) {
	if end != b.End {
		b.End, b.runner.end = end, end
	}
}
