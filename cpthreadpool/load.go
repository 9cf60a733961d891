package cpthreadpool

import "github.com/pthreadpool/pthreadpool/internal/clib/loader"

// Load finds the C library, or returns why it cannot. It looks once, and takes
// the first of: a copy that is already in the process; the file that
// PTHREADPOOL_LIBRARY names; and the usual names on the loader's path, or on macOS in
// the folders of Homebrew and MacPorts. A static program has only a copy that it was
// linked with, and ignores the variable.
//
// A PTHREADPOOL_LIBRARY that does not load is an error. So is one that differs from
// the copy in the process, since a pool that one copy made crashes any other. On ELF
// systems, Load also finds a copy in a library that was opened with RTLD_LOCAL, and
// the parent package's Lend logs once if a second copy is loaded later.
func Load() error { return loader.Load() }

// Path is the file that the library was found in, or "" if it did not load or
// was linked by the pthreadpool_link tag or into a static program.
func Path() string { return loader.Path() }
