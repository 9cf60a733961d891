//go:build unix

// Finds the library's functions.
#define _GNU_SOURCE
#include "binding.h"

#include <stdio.h>
#ifndef GOPOOL_LINK
#include <dlfcn.h>
#endif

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
OPTIONAL void pthreadpool_create_v2(void);
OPTIONAL void pthreadpool_set_threads_count(void);

void *gopool_linked(int symbol) {
	void *const addresses[GOPOOL_SYMBOLS] = {
		pthreadpool_create,           pthreadpool_destroy,          pthreadpool_get_threads_count,
		pthreadpool_parallelize_1d,   pthreadpool_compute_1d,       pthreadpool_compute_1d_tiled,
		pthreadpool_compute_2d,       pthreadpool_compute_2d_tiled, pthreadpool_compute_3d_tiled,
		pthreadpool_compute_4d_tiled, pthreadpool_create_v2,        pthreadpool_set_threads_count,
	};
	return addresses[symbol];
}

#else

void *gopool_linked(int symbol) {
	(void)symbol;
	return NULL;
}

#endif

#ifdef GOPOOL_LINK

// A static program has no dynamic loader.
void *gopool_open(const char *name, bool only_if_loaded, char *error, size_t error_size) {
	(void)name, (void)only_if_loaded;
	snprintf(error, error_size, "a program built with the pthreadpool_link tag loads no library");
	return NULL;
}

void *gopool_lookup(void *library, const char *name) {
	(void)library, (void)name;
	return NULL;
}

void gopool_close(void *library) { (void)library; }

const char *gopool_file_of(void *address) {
	(void)address;
	return NULL;
}

#else

// dlerror belongs to the thread, so it is read before Go can move the goroutine.
void *gopool_open(const char *name, bool only_if_loaded, char *error, size_t error_size) {
	void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL | (only_if_loaded ? RTLD_NOLOAD : 0));
	const char *why = library ? NULL : dlerror();
	snprintf(error, error_size, "%s", why ? why : "");
	return library;
}

void *gopool_lookup(void *library, const char *name) { return dlsym(library ? library : RTLD_DEFAULT, name); }

void gopool_close(void *library) { dlclose(library); }

const char *gopool_file_of(void *address) {
	Dl_info info;
	return dladdr(address, &info) ? info.dli_fname : NULL;
}

#endif
