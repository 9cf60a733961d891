//go:build unix

// Finds a copy of the library that the program was linked with.
#include "linked.h"

void *gopool_linked[11];
const void *gopool_linked_dropin;

// What dlopen returned for the copy in use. Package dropin reads it, from any thread.
__attribute__((visibility("hidden"))) void *_Atomic gopool_loaded_library;

void gopool_set_loaded_library(void *opened) { gopool_loaded_library = opened; }

#if defined(GOPOOL_LINK) || defined(__ELF__)

// A weak reference finds a copy that was linked in statically, which dlsym does
// not. Only the addresses are taken here, so the prototypes are not the true ones.
#define OPTIONAL __attribute__((weak))
#ifdef GOPOOL_LINK
#define NEEDED
#else
#define NEEDED OPTIONAL
#endif

NEEDED void pthreadpool_create(void);
NEEDED void pthreadpool_destroy(void);
NEEDED void pthreadpool_get_threads_count(void);
NEEDED void pthreadpool_parallelize_1d(void);
NEEDED void pthreadpool_compute_1d(void);
NEEDED void pthreadpool_compute_1d_tiled(void);
NEEDED void pthreadpool_compute_2d(void);
NEEDED void pthreadpool_compute_2d_tiled(void);
NEEDED void pthreadpool_compute_3d_tiled(void);
NEEDED void pthreadpool_compute_4d_tiled(void);
// Only the Google fork has this one, and Apple's linker wants a definition even for a weak
// reference. So outside ELF it is left for globalCopy to find with dlsym.
#ifdef __ELF__
OPTIONAL void pthreadpool_set_threads_count(void);
OPTIONAL __attribute__((visibility("hidden"))) extern const char gopool_dropin;
#endif

// The references are in a constructor because Go's own linker drops constructors. It would make
// any other weak reference strong, and a program that lacked the library would then not start.
// The priority runs this before the constructor that starts Go in a program built as a C library.
//
// With --allow-shlib-undefined, GNU ld makes a weak reference strong if a shared library refers
// to the same symbol. We cannot avoid that, since no other kind of reference finds a static copy.
// But the linker's error names this function, so its name tells the user what to do.
__attribute__((constructor(101))) static void if_undefined_use_build_tag_pthreadpool_link(void) {
	void **next = gopool_linked;
	*next++ = pthreadpool_create;
	*next++ = pthreadpool_destroy;
	*next++ = pthreadpool_get_threads_count;
	*next++ = pthreadpool_parallelize_1d;
	*next++ = pthreadpool_compute_1d;
	*next++ = pthreadpool_compute_1d_tiled;
	*next++ = pthreadpool_compute_2d;
	*next++ = pthreadpool_compute_2d_tiled;
	*next++ = pthreadpool_compute_3d_tiled;
	*next++ = pthreadpool_compute_4d_tiled;
#ifdef __ELF__
	*next++ = pthreadpool_set_threads_count;
	gopool_linked_dropin = &gopool_dropin;
#endif
}

#endif
