//go:build cgo && unix

package cthread

/*
#cgo CFLAGS: -D_GNU_SOURCE
#cgo linux LDFLAGS: -ldl

#include <dlfcn.h>
#include <stddef.h>

// This finds nothing if LLVM's or Intel's OpenMP is loaded. Those pin no thread as they load, but would pin a
// thread that called them.
static void *gnu_openmp(const char *function) {
	return dlsym(RTLD_DEFAULT, "__kmpc_fork_call") == NULL ? dlsym(RTLD_DEFAULT, function) : NULL;
}

static int count_places(void) {
	int (*count)(void) = gnu_openmp("omp_get_num_places");
	return count != NULL ? count() : 0;
}

static int count_cpus(int place) { return ((int (*)(int))gnu_openmp("omp_get_place_num_procs"))(place); }
static void list_cpus(int place, int *cpus) { ((void (*)(int, int *))gnu_openmp("omp_get_place_proc_ids"))(place, cpus); }
*/
import "C"

// OpenMPCPUs lists the CPUs that GNU OpenMP binds its threads to, or none if it is not loaded or binds no
// thread. As it loads, OpenMP pins the main thread to the first of those CPUs, and all of Go's threads inherit
// that mask.
func OpenMPCPUs() (cpus []int) {
	for place := range C.count_places() {
		count := C.count_cpus(place)
		ids := make([]C.int, count+1)
		C.list_cpus(place, &ids[0])
		for _, id := range ids[:count] {
			cpus = append(cpus, int(id))
		}
	}
	return cpus
}
