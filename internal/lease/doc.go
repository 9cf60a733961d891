// Package lease brings the threads of a C pool into Go, where they are a scheduler's workers, and sends
// them back. One such stay is a term. It is one long C loop with an item for each thread, so no other C loop
// can run on the pool during it. One mutex guards the state:
//
//	inC       -> inGo       a Go loop wants workers, and nobody is borrowing the threads
//	inGo      -> leavingGo  Lend or Close wants the threads; on a shared pool also if they are idle, or after 8 ms
//	leavingGo -> inC        every worker has finished its block
//	leavingGo -> inGo       some block is so long that the other workers stop waiting for it
//
// The threads must return to C together. The C library gives any unstarted item to any free thread. So a
// thread that returned early would take the item of a thread that is still waking, which would then miss the term.
//
// lease.pml is a checked model of the protocol.
package lease
