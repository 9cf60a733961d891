// Finds the functions of the real library, which this package's own hide.
#define GOPOOL_SHARED __attribute__((weak, visibility("hidden")))
#include "../legacyabi/walker.h"

// Returns the real library's function of that name, or NULL if there is none.
__attribute__((visibility("hidden"))) void *dropin_find_real(const char *name, void *_Atomic *cache);

// The real library's counterpart of one of this package's functions.
#define REAL(function) \
	__extension__({ \
		static void *_Atomic cache; \
		(__typeof__(&function))dropin_find_real(#function, &cache); \
	})

static inline bool is_real(const void *pool) { return pool != NULL && !gopool_is_handle(pool); }
