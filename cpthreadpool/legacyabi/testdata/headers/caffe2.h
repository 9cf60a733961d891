// A stand-in for caffe2's header, with the guard and the definition that can clash with ours.
#ifndef CAFFE2_UTILS_PTHREADPOOL_H_
#define CAFFE2_UTILS_PTHREADPOOL_H_

#ifdef USE_PTHREADPOOL
namespace caffe2 {
struct WithCastToNewThreadPool {
	explicit WithCastToNewThreadPool(bool);
	~WithCastToNewThreadPool();
};
}
#endif

#endif
