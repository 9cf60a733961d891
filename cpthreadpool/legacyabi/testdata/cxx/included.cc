#include <atomic>

#include "legacy_pthreadpool.h"

extern "C" int count_with_our_header(void *pool) {
	caffe2::WithCastToNewThreadPool cast(true);
	std::atomic<int> items{0};
	auto count = [](void *items, size_t) { ++*static_cast<std::atomic<int> *>(items); };
	legacy_pthreadpool_compute_1d(static_cast<legacy_pthreadpool_t>(pool), count, &items, 100);
	return items;
}
