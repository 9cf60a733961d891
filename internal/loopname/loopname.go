// Package loopname names a loop's kernel and shape, for the reports of packages profile and pooltest.
package loopname

import (
	"debug/elf"
	"fmt"
	"os"
	"path"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"github.com/pthreadpool/pthreadpool/internal/sched"
)

// Kernel returns a function that gives the kernel's name. The name is looked up when it is first needed,
// since for a C kernel that means reading a file. Kernel itself must be called on the goroutine that
// starts the loop, whose stack shows the Go line that called C.
func Kernel(d sched.Description) func() string {
	if !d.InC {
		return sync.OnceValue(func() string { return goName(d.Kernel) })
	}
	caller := lineThatCalledC()
	return sync.OnceValue(func() string {
		symbol := symbolAt(d.Kernel)
		if symbol != "" {
			return symbol
		}
		return fmt.Sprintf("%#x %s", d.Kernel, caller)
	})
}

// Shape returns the kind of loop, followed by each range and, unless it is 1, that range's tile size.
func Shape(d sched.Description) string {
	if d.Axes[0].Range == 0 {
		return d.Form + ", other shapes"
	}
	text := d.Form
	for _, axis := range d.Axes {
		if axis.Range > 0 {
			text += " " + strconv.Itoa(axis.Range)
		}
		if axis.Tile > 1 {
			text += "/" + strconv.Itoa(axis.Tile)
		}
	}
	return text
}

// goName returns the name of the Go function at entry. The function's first instruction may belong to
// an inlined call, and would give that callee's name. So goName searches for an instruction of the
// function itself.
func goName(entry uintptr) string {
	for pc := entry; ; pc++ {
		frame, _ := runtime.CallersFrames([]uintptr{pc + 1}).Next() // CallersFrames expects return addresses, and subtracts 1
		if frame.Entry != entry {
			return runtime.FuncForPC(entry).Name()
		}
		if frame.Func != nil {
			return strings.TrimSuffix(frame.Function, "-fm") // the compiler adds this suffix to a method value
		}
	}
}

// lineThatCalledC returns the file and line of the innermost cgo call on the stack, or a phrase that
// says why the user's code has no such line.
func lineThatCalledC() string {
	var stack [64]uintptr
	frames := runtime.CallersFrames(stack[:runtime.Callers(0, stack[:])])
	for afterC, more := false, true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if afterC {
			return fmt.Sprintf("%s:%d", path.Base(frame.File), frame.Line)
		}
		// In a loop that a C tile started, the innermost cgo call is this module's own.
		if strings.HasSuffix(frame.Function, "._Cfunc_legacyabi_run_blocks") {
			return "in a C kernel"
		}
		afterC = strings.Contains(frame.Function, "._Cfunc_") || strings.Contains(frame.Function, "._C2func_")
	}
	return "on a C thread"
}

// symbolAt returns the name of the C function at an address, or "" if it finds none. It works only on
// Linux. It reads the symbol tables of the mapped file, because the dynamic loader knows only exported
// symbols, and most kernels are static functions.
func symbolAt(address uintptr) string {
	name, offset := fileAt(uint64(address))
	file, err := elf.Open(name)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }() // it was only read
	static, _ := file.Symbols()         // a stripped file has none
	exported, _ := file.DynamicSymbols()
	for _, segment := range file.Progs {
		if segment.Type != elf.PT_LOAD || offset < segment.Off || offset >= segment.Off+segment.Filesz {
			continue
		}
		for _, symbol := range append(static, exported...) {
			if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && symbol.Value == offset-segment.Off+segment.Vaddr {
				return symbol.Name
			}
		}
	}
	return ""
}

// fileAt returns the file that is mapped at an address, and the offset in it.
func fileAt(address uint64) (name string, offset uint64) {
	mappings, _ := os.ReadFile("/proc/self/maps") // without it there are no symbols
	for line := range strings.Lines(string(mappings)) {
		var start, end uint64
		var permissions string
		_, err := fmt.Sscanf(line, "%x-%x %s %x", &start, &end, &permissions, &offset)
		_, name, isFile := strings.Cut(line, "/")
		if err == nil && isFile && start <= address && address < end {
			return "/" + strings.TrimSpace(name), address - start + offset
		}
	}
	return "", 0
}
