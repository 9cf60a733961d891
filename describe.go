package pthreadpool

import (
	"reflect"

	"github.com/pthreadpool/pthreadpool/internal/sched"
	"github.com/pthreadpool/pthreadpool/internal/shape"
)

// This file has each body's Identify and Describe methods; see sched.Body.

// codeOf is the address of a function's code, or 0 for nil.
func codeOf[F any](function F) uintptr { return reflect.ValueOf(function).Pointer() }

// codeOfEither is for a body in which one of kernel and function is nil.
func codeOfEither[K, F any](kernel K, function F) uintptr { return codeOf(kernel) | codeOf(function) }

func describe(form string, axes ...shape.Axis) sched.Description {
	d := sched.Description{Form: form}
	copy(d.Axes[:], axes)
	return d
}

func (kernel parts) Identify() (uintptr, int)      { return codeOf(kernel), 0 }
func (parts) Describe(tiles int) sched.Description { return describe("Range", axis(tiles, 1)) }

func (kernel items) Identify() (uintptr, int)      { return codeOf(kernel), 0 }
func (items) Describe(tiles int) sched.Description { return describe("1D", axis(tiles, 1)) }

func (b split) Identify() (uintptr, int)       { return codeOf(b.kernel), b.n }
func (b split) Describe(int) sched.Description { return describe("Split", axis(b.n, b.grain)) }

// Identify names Do after its first task.
func (b taskList) Identify() (uintptr, int)           { return codeOf(b.argument[0]), 0 }
func (taskList) Describe(tiles int) sched.Description { return describe("Do", axis(tiles, 1)) }

func (b loop1D[A]) Identify() (uintptr, int)           { return codeOf(b.function), 0 }
func (loop1D[A]) Describe(tiles int) sched.Description { return describe("1D", axis(tiles, 1)) }

func (b loop2D[A]) Identify() (uintptr, int) { return codeOfEither(b.kernel, b.function), 0 }

func (b loop2D[A]) Describe(tiles int) sched.Description {
	return describe("2D", axis(tiles/b.j.Range, 1), b.j)
}

func (b tiled1D[A]) Identify() (uintptr, int)       { return codeOfEither(b.kernel, b.function), b.i.Range }
func (b tiled1D[A]) Describe(int) sched.Description { return describe("1D", b.i) }

func (b tiled2D[A]) Identify() (uintptr, int) {
	return codeOfEither(b.kernel, b.function), b.i.Range * b.j.Range
}

func (b tiled2D[A]) Describe(int) sched.Description { return describe("2D", b.i, b.j) }

func (b tiled3D[A]) Identify() (uintptr, int) {
	return codeOfEither(b.kernel, b.function), b.i.Range * b.j.Range * b.k.Range
}

func (b tiled3D[A]) Describe(int) sched.Description { return describe("3D", b.i, b.j, b.k) }

func (b tiled4D[A]) Identify() (uintptr, int) {
	return codeOfEither(b.kernel, b.function), b.i.Range * b.j.Range * b.k.Range * b.l.Range
}

func (b tiled4D[A]) Describe(int) sched.Description { return describe("4D", b.i, b.j, b.k, b.l) }

func (b forBody) Identify() (kernel uintptr, size int) {
	size = 1
	for _, axis := range b.axes[:b.rank] {
		size *= axis.Range
	}
	return codeOf(b.kernel), size
}

func (b forBody) Describe(int) sched.Description { return describe("For", b.axes[:b.rank]...) }

func (b reduction[T]) Identify() (uintptr, int)       { return codeOf(b.kernel), b.i.Range }
func (b reduction[T]) Describe(int) sched.Description { return describe("Reduce", b.i) }

func (b byThread[A]) Identify() (uintptr, int)       { return codeOf(b.function), b.rangeI }
func (b byThread[A]) Describe(int) sched.Description { return describe("LegacyRun", axis(b.rangeI, 1)) }
