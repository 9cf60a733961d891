//go:build cgo && unix

package loader

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Apple's loader looks for a bare name in the working directory, where anyone may have
// left a file, and not where packages are installed. So it is given absolute paths only.

// appleFolders are those of Homebrew on Arm, Homebrew on Intel and make install, and MacPorts.
var appleFolders = []string{"/opt/homebrew/lib", "/usr/local/lib", "/opt/local/lib"}

var usualNames = usualNamesOn(runtime.GOOS)

func isApple(system string) bool { return system == "darwin" || system == "ios" }

func usualNamesOn(system string) []string {
	if isApple(system) {
		return inAppleFolders("libpthreadpool.dylib")
	}
	// These are Debian's and Ubuntu's, Fedora's, and that of a build from source.
	return []string{"libpthreadpool.so.0", "libpthreadpool.so.23.8.29", "libpthreadpool.so"}
}

func inAppleFolders(name string) (paths []string) {
	for _, folder := range appleFolders {
		paths = append(paths, filepath.Join(folder, name))
	}
	return paths
}

// pathOfSetting returns the file to open for a value of PTHREADPOOL_LIBRARY. In a value with
// a slash the user has chosen the folder, so that is left as it is.
func pathOfSetting(system, setting string) string {
	if !isApple(system) || strings.Contains(setting, "/") {
		return setting
	}
	paths := inAppleFolders(setting)
	for _, path := range paths {
		_, err := os.Stat(path)
		if err == nil {
			return path
		}
	}
	return paths[0] // so that dlopen reports a missing file
}
