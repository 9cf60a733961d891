package cpthreadpool

import "github.com/pthreadpool/pthreadpool/internal/clib"

// Load finds the C library, or returns why it cannot. It looks once, and takes
// the first of: a copy that is already in the process, the file that
// PTHREADPOOL_LIBRARY names, and the usual names on the loader's path.
//
// A PTHREADPOOL_LIBRARY that does not load is an error. So is one that differs
// from the copy in the process, since a pool of one copy crashes another.
func Load() error { return clib.Load() }

// Path is the file that the library was found in, or "" if it did not load or
// was linked by the pthreadpool_link tag.
func Path() string { return clib.Path() }
