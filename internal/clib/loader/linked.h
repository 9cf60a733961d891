#ifndef GOPOOL_LINKED_H
#define GOPOOL_LINKED_H

// The functions of the copy that the program was linked with, in the order of Symbol in
// symbols.go. Those that it lacks are NULL. The Go compiler checks the length.
extern void *gopool_linked[11];

// An address in package dropin, or NULL if the program does not have that.
extern const void *gopool_linked_dropin;

void gopool_set_loaded_library(void *opened);

#ifdef GOPOOL_LINK
#define GOPOOL_LINKED_BY_TAG 1
#else
#define GOPOOL_LINKED_BY_TAG 0
#endif

#endif
