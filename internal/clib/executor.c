//go:build unix

// The C half of executor.go.
#include "binding.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

// The library takes the lesser of this plus one and the count that it was given.
static int unlimited_threads(void *inbox) {
	(void)inbox;
	return INT_MAX - 1;
}

// A write this short is never split, so the pipe holds whole tasks.
static void schedule(void *argument, void *context, void (*run)(void *)) {
	struct gopool_inbox *inbox = argument;
	struct gopool_task task = {(uintptr_t)run, (uintptr_t)context};
	__atomic_add_fetch(&inbox->pending, 1, __ATOMIC_SEQ_CST);
	while (write(inbox->writer, &task, sizeof task) < 0 && errno == EINTR) {
	}
}

void *gopool_create_v2(void *create_v2, struct gopool_inbox *inbox, size_t threads) {
	static struct gopool_executor methods = {unlimited_threads, schedule};
	return ((void *(*)(struct gopool_executor *, void *, size_t))create_v2)(&methods, inbox, threads);
}

struct gopool_task gopool_read_task(int reader) {
	struct gopool_task task;
	return read(reader, &task, sizeof task) == sizeof task ? task : (struct gopool_task){0, 0};
}

void gopool_run_task(struct gopool_task task) { ((void (*)(void *))task.run)((void *)task.context); }
