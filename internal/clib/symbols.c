//go:build unix

// Asks the dynamic loader for libraries and their functions.
#define _GNU_SOURCE
#include "binding.h"

#include <dlfcn.h>
#include <stdio.h>
#ifdef __ELF__
#include <link.h>
#endif

// A static program's dlopen would bring in a second C runtime, whose threads crash.
// Naming the function here would also make the linker warn of that.
static void *find_dlopen(void) { return dlsym(RTLD_DEFAULT, "dlopen"); }

bool gopool_is_static(void) { return find_dlopen() == NULL; }

// dlerror belongs to the thread, so it is read before Go can move the goroutine.
void *gopool_open(const char *name, bool only_if_loaded, char *error, size_t error_size) {
	void *(*open)(const char *, int) = (void *(*)(const char *, int))find_dlopen();
	void *library = open ? open(name, RTLD_LOCAL | (only_if_loaded ? RTLD_LAZY | RTLD_NOLOAD : RTLD_NOW)) : NULL;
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

#ifdef __ELF__

static int read_loads(struct dl_phdr_info *object, size_t size, void *loads) {
	(void)size;
	*(uint64_t *)loads = object->dlpi_adds;
	return 1; // every object has the same count
}

uint64_t gopool_loads(void) {
	uint64_t loads = 0;
	dl_iterate_phdr(read_loads, &loads);
	return loads;
}

static int write_name(struct dl_phdr_info *object, size_t size, void *names) {
	(void)size;
	fprintf(names, "%s%c", object->dlpi_name ? object->dlpi_name : "", 0);
	return 0;
}

// The names are copied, since the loader cannot be called while it lists them.
char *gopool_loaded_files(size_t *size) {
	char *names = NULL;
	FILE *stream = open_memstream(&names, size);
	if (stream != NULL) {
		dl_iterate_phdr(write_name, stream);
		fclose(stream);
	}
	return names;
}

#else

uint64_t gopool_loads(void) { return 0; }

char *gopool_loaded_files(size_t *size) {
	*size = 0;
	return NULL;
}

#endif
