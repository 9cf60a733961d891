// Package lease brings the threads of a C pool into Go, where they are a scheduler's
// workers, and sends them back. One such stay is a term, and no C loop can run on the pool
// during it. lease.pml is a checked model of the protocol.
package lease
