//go:build unix

// caffe2::WithCastToNewThreadPool, written in C so that no user needs a C++ compiler.
// It has nothing to do: each function here tells the kinds of pool apart by itself.
//
// The names are those of the Itanium C++ ABI, which GCC and Clang share. They are weak,
// so a program's own definition wins. 32-bit Arm wants the object returned.
#include <stdbool.h>

#define CONSTRUCTOR(name) \
	__attribute__((weak)) void *name(void *object, bool use_new_threadpool) { \
		(void)use_new_threadpool; \
		return object; \
	}
#define DESTRUCTOR(name) \
	__attribute__((weak)) void *name(void *object) { return object; }

// Number 1 is for a whole object, and 2 for a base class.
CONSTRUCTOR(_ZN6caffe223WithCastToNewThreadPoolC1Eb)
CONSTRUCTOR(_ZN6caffe223WithCastToNewThreadPoolC2Eb)
DESTRUCTOR(_ZN6caffe223WithCastToNewThreadPoolD1Ev)
DESTRUCTOR(_ZN6caffe223WithCastToNewThreadPoolD2Ev)
