// FloatMode of floatmode.go, for this module's C code. That code calls Go only in mode 0, because Go
// may create a thread at any time, and the thread would keep its creator's mode for ever.
#ifndef GOPOOL_FLOATMODE_H
#define GOPOOL_FLOATMODE_H

#include <stdint.h>

// Each architecture defines gopool_float_mode, which reads the mode, and gopool_change_float_mode,
// which inverts the given bits of it.
#if defined(__x86_64__) || defined(__i386__)

enum { GOPOOL_FLUSH_DENORMALS = 0x8040, GOPOOL_SSE_BITS = 0xE040, GOPOOL_X87_BITS = 0x0C00 };

static inline uint32_t gopool_read_mxcsr(void) {
	uint32_t value;
	__asm__ volatile("stmxcsr %0" : "=m"(value));
	return value;
}

static inline uint16_t gopool_read_x87(void) {
	uint16_t value;
	__asm__ volatile("fnstcw %0" : "=m"(value));
	return value;
}

static inline uint32_t gopool_float_mode(void) {
	return (gopool_read_mxcsr() & GOPOOL_SSE_BITS) | (gopool_read_x87() & GOPOOL_X87_BITS);
}

static inline void gopool_change_float_mode(uint32_t bits) {
	if (bits & GOPOOL_SSE_BITS) {
		uint32_t value = gopool_read_mxcsr() ^ (bits & GOPOOL_SSE_BITS);
		__asm__ volatile("ldmxcsr %0" : : "m"(value) : "memory");
	}
	if (bits & GOPOOL_X87_BITS) {
		uint16_t value = gopool_read_x87() ^ (bits & GOPOOL_X87_BITS);
		__asm__ volatile("fldcw %0" : : "m"(value) : "memory");
	}
}

#elif defined(__aarch64__) || defined(__arm__) && defined(__ARM_FP)

#ifdef __aarch64__
enum { GOPOOL_FLUSH_DENORMALS = 0x1080000 };
#define GOPOOL_READ_CONTROL "mrs %0, fpcr"
#define GOPOOL_WRITE_CONTROL "msr fpcr, %0"
#else
enum { GOPOOL_FLUSH_DENORMALS = 0x1000000 };
#define GOPOOL_READ_CONTROL "vmrs %0, fpscr"
#define GOPOOL_WRITE_CONTROL "vmsr fpscr, %0"
#endif
enum { GOPOOL_ROUNDING_BITS = 0xC00000 };

static inline uintptr_t gopool_read_control(void) {
	uintptr_t value;
	__asm__ volatile(GOPOOL_READ_CONTROL : "=r"(value));
	return value;
}

static inline uint32_t gopool_float_mode(void) {
	return gopool_read_control() & (GOPOOL_FLUSH_DENORMALS | GOPOOL_ROUNDING_BITS);
}

static inline void gopool_change_float_mode(uint32_t bits) {
	if (bits != 0) {
		__asm__ volatile(GOPOOL_WRITE_CONTROL : : "r"(gopool_read_control() ^ bits) : "memory");
	}
}

#else

enum { GOPOOL_FLUSH_DENORMALS = 0 };
static inline uint32_t gopool_float_mode(void) { return 0; }
static inline void gopool_change_float_mode(uint32_t bits) { (void)bits; }

#endif

// Sets the calling thread's mode, and returns the one that it had.
static inline uint32_t gopool_set_float_mode(uint32_t mode) {
	uint32_t before = gopool_float_mode();
	gopool_change_float_mode(before ^ mode);
	return before;
}

// Runs a statement that calls Go.
#define GOPOOL_IN_DEFAULT_FLOAT_MODE(statement) \
	do { \
		uint32_t own_mode = gopool_set_float_mode(0); \
		statement; \
		gopool_set_float_mode(own_mode); \
	} while (0)

#endif
