// A stand-in for pthreadpool, whose pools have threads of their own. Macros make it act
// like the builds that Debian does not package:
//
//   SHIM         it makes only pools of one thread
//   SEES_GCD     Grand Central Dispatch can be called, as it always is on macOS
//   USES_GCD     all pools borrow one thread, which never ends
//   OVERSLEEPS   it is the fork, and after a loop asks them not to spin, its threads miss every wake-up
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct pool {
	pthread_mutex_t one_loop, mutex;
	pthread_cond_t changed;
	pthread_t *workers;
	size_t threads, started, loops, busy, range;
	int stop, may_spin;
	void (*function)(void *, size_t);
	void *argument;
};

static void run_share(struct pool *pool, size_t thread) {
	for (size_t i = thread; i < pool->range; i += pool->threads) {
		pool->function(pool->argument, i);
	}
}

static void *work(void *argument) {
	struct pool *pool = argument;
	pthread_mutex_lock(&pool->mutex);
	for (size_t thread = ++pool->started, loops = 0; !pool->stop;) {
		if (loops == pool->loops) {
			pthread_cond_wait(&pool->changed, &pool->mutex);
			continue;
		}
		loops++;
		pthread_mutex_unlock(&pool->mutex);
		run_share(pool, thread);
		pthread_mutex_lock(&pool->mutex);
		pool->busy--;
		pthread_cond_broadcast(&pool->changed);
	}
	pthread_mutex_unlock(&pool->mutex);
	return NULL;
}

static struct pool *new_pool(size_t threads, size_t workers) {
	struct pool *pool = calloc(1, sizeof *pool);
	pthread_mutex_init(&pool->one_loop, NULL);
	pthread_mutex_init(&pool->mutex, NULL);
	pthread_cond_init(&pool->changed, NULL);
	pool->threads = threads;
	pool->may_spin = 1;
	pool->workers = calloc(threads, sizeof *pool->workers);
	for (size_t n = 0; n < workers; n++) {
		pthread_create(&pool->workers[n], NULL, work, pool);
	}
	return pool;
}

#if defined(SEES_GCD) || defined(USES_GCD)
void dispatch_apply_f(void) {}
#endif

static struct pool *borrowed;

void *pthreadpool_create(size_t threads) {
#if defined(SHIM)
	return threads > 1 ? NULL : new_pool(1, 0);
#elif defined(USES_GCD)
	borrowed = borrowed ? borrowed : new_pool(2, 1);
	return new_pool(threads, 0);
#else
	return new_pool(threads, threads - 1);
#endif
}

#ifdef OVERSLEEPS
size_t pthreadpool_set_threads_count(struct pool *pool, size_t threads) {
	(void)threads;
	return pool->threads;
}
#endif

size_t pthreadpool_get_threads_count(struct pool *pool) { return pool->threads; }

static void await_workers(struct pool *pool) {
	pthread_mutex_lock(&pool->mutex);
	while (pool->busy > 0) {
		pthread_cond_wait(&pool->changed, &pool->mutex);
	}
	pthread_mutex_unlock(&pool->mutex);
}

static int oversleeps(struct pool *pool) {
#ifdef OVERSLEEPS
	return !pool->may_spin;
#else
	(void)pool;
	return 0;
#endif
}

void pthreadpool_parallelize_1d(struct pool *pool, void (*function)(void *, size_t), void *argument, size_t range,
                                uint32_t flags) {
	if (pool->threads == 1) { // like every real library, it then writes nothing to the pool
		for (size_t i = 0; i < range; i++) {
			function(argument, i);
		}
		return;
	}
	pool = borrowed ? borrowed : pool;
	pthread_mutex_lock(&pool->one_loop);
	pthread_mutex_lock(&pool->mutex);
	pool->function = function, pool->argument = argument, pool->range = range;
	pool->may_spin = !(flags & 4);
	int alone = oversleeps(pool);
	if (!alone) {
		pool->loops++;
		pool->busy = pool->threads - 1;
	}
	pthread_cond_broadcast(&pool->changed);
	pthread_mutex_unlock(&pool->mutex);
	for (size_t thread = 0; thread < (alone ? pool->threads : 1); thread++) {
		run_share(pool, thread);
	}
	await_workers(pool);
	pthread_mutex_unlock(&pool->one_loop);
}

void pthreadpool_destroy(struct pool *pool) {
	if (oversleeps(pool)) {
		fputs("pthreadpool_destroy would wait for ever\n", stderr);
		abort();
	}
	pthread_mutex_lock(&pool->mutex);
	pool->stop = 1;
	pthread_cond_broadcast(&pool->changed);
	pthread_mutex_unlock(&pool->mutex);
	for (size_t n = 0; !borrowed && n < pool->threads - 1; n++) {
		pthread_join(pool->workers[n], NULL);
	}
	free(pool->workers);
	free(pool);
}
