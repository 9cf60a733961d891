#ifndef GOPOOL_CTHREAD_H
#define GOPOOL_CTHREAD_H

#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>

// threads.c. Each returns 0 or an errno.
int gopool_check_room(size_t count);
int gopool_start_readiness_thread(void);

static inline uintptr_t gopool_current_thread(void) { return (uintptr_t)pthread_self(); }
static inline void gopool_raise_preemption_signal(void) { pthread_kill(pthread_self(), SIGURG); }

#endif
