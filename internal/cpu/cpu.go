// Package cpu has the CPU instructions that Go does not expose: the hint for a spin loop, and access to
// the floating-point mode.
package cpu

// LineSize is the padding that keeps data which different threads write on separate cache lines. It is
// twice the usual line, because x86 prefetches lines in pairs and some Arm cores have lines this long.
const LineSize = 128
