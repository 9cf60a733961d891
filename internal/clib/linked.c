//go:build unix

// Finds a copy of the library that the program was linked with.
#include "binding.h"

void *gopool_linked[GOPOOL_SYMBOLS];

#if defined(GOPOOL_LINK) || defined(__ELF__)

// A weak reference finds a copy that was linked in statically, which dlsym does
// not. Only the addresses are taken here; calls.c has the true prototypes.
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
// Apple's linker wants a definition even for a weak reference, and only the Google fork
// has these. So there globalCopy asks dlsym for them.
#ifdef __ELF__
OPTIONAL void pthreadpool_create_v2(void);
OPTIONAL void pthreadpool_set_threads_count(void);
#endif

// Go's own linker makes weak references strong, so that a program that lacked the
// library would not start. It also drops constructors, and so this one's references.
// The priority puts it before the constructor that starts Go in a C library.
//
// With --allow-shlib-undefined, GNU ld makes a weak reference strong if a shared library
// has the same one. No other kind of reference finds a static copy. The linker's error
// names this function, so its name gives the cure.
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
	*next++ = pthreadpool_create_v2;
	*next++ = pthreadpool_set_threads_count;
#endif
}

#endif
