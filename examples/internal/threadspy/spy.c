//go:build xnnpack && cgo && linux

#define _GNU_SOURCE
#include "spy.h"

#include <dlfcn.h>
#include <pthread.h>
#include <pthreadpool.h>
#include <stdatomic.h>
#include <unistd.h>

#define ORIGINAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static atomic_int started;

int spy_started(void) { return started; }

// Counts a new thread if its start function is in a shared library, and not in this program.
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *), void *argument) {
  Dl_info program, owner;
  if (dladdr((void *)spy_started, &program) && dladdr((void *)start, &owner) && owner.dli_fbase != program.dli_fbase) {
    started++;
  }
  return ORIGINAL(pthread_create)(thread, attributes, start, argument);
}

enum { MAX_THREADS = 256 };
static atomic_int noted[MAX_THREADS];

static void note_thread(void) {
  const int id = gettid();
  for (int slot = 0; slot < MAX_THREADS; slot++) {
    int found = 0;
    if (atomic_compare_exchange_strong(&noted[slot], &found, id) || found == id) {
      return;
    }
  }
}

int spy_take_thread(void) {
  int id = 0;
  for (int slot = 0; slot < MAX_THREADS && id == 0; slot++) {
    id = atomic_exchange(&noted[slot], 0);
  }
  return id;
}

struct watched {
  pthreadpool_task_2d_tile_2d_t task;
  void *argument;
};

static void watch_tile(void *argument, size_t i, size_t j, size_t size_i, size_t size_j) {
  const struct watched *loop = argument;
  note_thread();
  usleep(100); // lets workers run even on a single CPU
  loop->task(loop->argument, i, j, size_i, size_j);
}

void pthreadpool_parallelize_2d_tile_2d(pthreadpool_t pool, pthreadpool_task_2d_tile_2d_t task, void *argument,
                                        size_t range_i, size_t range_j, size_t tile_i, size_t tile_j, uint32_t flags) {
  struct watched loop = {task, argument};
  ORIGINAL(pthreadpool_parallelize_2d_tile_2d)(pool, watch_tile, &loop, range_i, range_j, tile_i, tile_j, flags);
}
