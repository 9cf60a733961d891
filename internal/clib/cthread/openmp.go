//go:build cgo && unix

package cthread

/*
#cgo CFLAGS: -D_GNU_SOURCE
#cgo linux LDFLAGS: -ldl

#include <dlfcn.h>
#include <stddef.h>

// LLVM's and Intel's OpenMP are not asked. They pin no thread as they load, but would pin the one that asks.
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

// OpenMPCPUs lists the CPUs that GNU OpenMP binds its threads to, if it is loaded and does. It pins the
// main thread to the first of them as it loads, and every thread of Go's then inherits that.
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
