//go:build unix

// caffe2::WithCastToNewThreadPool, written in C so that no user needs a C++ compiler.
// In caffe2 the class says which kind of pool the loops are given. Here it does nothing,
// because the functions of legacy.c tell the kinds apart by themselves.
//
// The names are mangled as in the Itanium C++ ABI, which GCC and Clang share. They are weak, so a
// program's own definition wins. On 32-bit Arm, constructors and destructors must return the object.
#include <stdbool.h>

#define CONSTRUCTOR(name) \
	__attribute__((weak)) void *name(void *object, bool use_new_threadpool) { \
		(void)use_new_threadpool; \
		return object; \
	}
#define DESTRUCTOR(name) \
	__attribute__((weak)) void *name(void *object) { return object; }

// C1 and D1 are for a complete object, and C2 and D2 for the base of a derived class.
CONSTRUCTOR(_ZN6caffe223WithCastToNewThreadPoolC1Eb)
CONSTRUCTOR(_ZN6caffe223WithCastToNewThreadPoolC2Eb)
DESTRUCTOR(_ZN6caffe223WithCastToNewThreadPoolD1Ev)
DESTRUCTOR(_ZN6caffe223WithCastToNewThreadPoolD2Ev)
