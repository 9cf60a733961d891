package pthreadpool

import (
	"reflect"

	"github.com/pthreadpool/pthreadpool/internal/sched"
	"github.com/pthreadpool/pthreadpool/internal/shape"
)

// Each body's Describe method gives its kernel and shape to packages profile and pooltest.

// codeOf is the address of a function's code, or 0 for nil.
func codeOf[F any](function F) uintptr { return reflect.ValueOf(function).Pointer() }

func describe(form string, kernel uintptr, axes ...shape.Axis) sched.Description {
	d := sched.Description{Form: form, Kernel: kernel}
	copy(d.Axes[:], axes)
	return d
}

func (kernel parts) Describe(tiles int) sched.Description {
	return describe("Range", codeOf(kernel), axis(tiles, 1))
}

func (kernel items) Describe(tiles int) sched.Description {
	return describe("1D", codeOf(kernel), axis(tiles, 1))
}

func (b split) Describe(int) sched.Description {
	return describe("Split", codeOf(b.kernel), axis(b.n, b.grain))
}

// Describe names Do after its first task.
func (b taskList) Describe(tiles int) sched.Description {
	return describe("Do", codeOf(b.argument[0]), axis(tiles, 1))
}

func (b loop1D[A]) Describe(tiles int) sched.Description {
	return describe("1D", codeOf(b.function), axis(tiles, 1))
}

// In the next five bodies, one of kernel and function is nil. So the OR of their addresses is
// the address of the other.

func (b loop2D[A]) Describe(tiles int) sched.Description {
	return describe("2D", codeOf(b.kernel)|codeOf(b.function), axis(tiles/b.j.Range, 1), b.j)
}

func (b tiled1D[A]) Describe(int) sched.Description {
	return describe("1D", codeOf(b.kernel)|codeOf(b.function), b.i)
}

func (b tiled2D[A]) Describe(int) sched.Description {
	return describe("2D", codeOf(b.kernel)|codeOf(b.function), b.i, b.j)
}

func (b tiled3D[A]) Describe(int) sched.Description {
	return describe("3D", codeOf(b.kernel)|codeOf(b.function), b.i, b.j, b.k)
}

func (b tiled4D[A]) Describe(int) sched.Description {
	return describe("4D", codeOf(b.kernel)|codeOf(b.function), b.i, b.j, b.k, b.l)
}

func (b forBody) Describe(int) sched.Description {
	return describe("For", codeOf(b.kernel), b.axes[:b.rank]...)
}

func (b reduction[T]) Describe(int) sched.Description {
	return describe("Reduce", codeOf(b.kernel), b.i)
}

func (b byThread[A]) Describe(int) sched.Description {
	return describe("LegacyRun", codeOf(b.function), axis(b.rangeI, 1))
}
