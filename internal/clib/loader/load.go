//go:build cgo && unix

package loader

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
)

var errStatic = fmt.Errorf("pthreadpool: a static program cannot load the C library: "+
	"link dynamically, or link a copy with the build tag pthreadpool_link and without package dropin (%w)", errors.ErrUnsupported)

var loadOnce = sync.OnceValue(func() (err error) {
	loaded, err = find(os.Getenv("PTHREADPOOL_LIBRARY"))
	if err == nil {
		tellDropIn()
	}
	return err
})

// Load finds the library, by the rules that cpthreadpool.Load documents. Later calls
// return the result of the first.
func Load() error { return loadOnce() }

// Path is the file that the library was found in, or "" if it did not load or
// was linked by the pthreadpool_link tag or into a static program.
func Path() string {
	if Load() != nil || linkedByTag {
		return ""
	}
	return fileOf(loaded[Create])
}

// find chooses a copy of the library, given the value of PTHREADPOOL_LIBRARY.
func find(setting string) (functions, error) {
	setting = strings.TrimSpace(setting)
	present := copiesInProcess()
	static := IsStaticProgram()
	switch {
	case setting != "" && !static:
		found, err := openSetting(pathOfSetting(runtime.GOOS, setting), present)
		if err != nil {
			return functions{}, fmt.Errorf("pthreadpool: %w=%s: %w", ErrBadSetting, setting, err)
		}
		return found, nil
	case len(present) > 0:
		if err := present[0].check(); err != nil {
			return functions{}, fmt.Errorf("pthreadpool: the copy of the C library in %s %w", present[0].file(), err)
		}
		return present[0], nil
	case static:
		return functions{}, errStatic
	}
	var reasons []string
	for _, name := range usualNames {
		found, err := open(name, functions.check)
		if err == nil {
			return found, nil
		}
		reasons = append(reasons, err.Error())
	}
	return functions{}, fmt.Errorf("pthreadpool: the C library did not load: %s (%s)", installAdvice, strings.Join(reasons, "; "))
}

// openSetting opens the file that the user chose. If the process already has copies
// of the library, the file must be one of them.
func openSetting(path string, present []functions) (functions, error) {
	found, err := open(path, func(found functions) error {
		if err := found.check(); err != nil {
			return err
		}
		if len(present) > 0 && !hasCopy(present, found[Create]) {
			return fmt.Errorf("is not the copy that this program already has in %s, and the two must not be mixed",
				present[0].file())
		}
		return nil
	})
	if err != nil {
		return functions{}, fmt.Errorf("%w; correct the variable or unset it", err)
	}
	return found, nil
}

// open loads a file, and unloads it again if accept returns an error.
func open(name string, accept func(functions) error) (functions, error) {
	library, err := dlopen(name, false)
	if err != nil {
		return functions{}, err
	}
	found := library.functions()
	if err := accept(found); err != nil {
		library.close()
		return functions{}, fmt.Errorf("%s %w", name, err)
	}
	return found, nil
}

// check returns an error if a required function is missing. Its text reads on from the file's name.
func (f functions) check() error {
	if f[Create] == nil {
		return errors.New("is not pthreadpool: it lacks pthreadpool_create")
	}
	for s := range Parallelize1D + 1 {
		if f[s] == nil {
			return fmt.Errorf("is too old or incomplete: it lacks %v; use pthreadpool of 2021 or later", s)
		}
	}
	return nil
}

// file names a copy in messages.
func (f functions) file() string { return cmp.Or(fileOf(f[Create]), "the program itself") }
