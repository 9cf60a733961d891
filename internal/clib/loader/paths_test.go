//go:build cgo && unix

package loader

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestApplesLoaderGetsNoBareName(t *testing.T) {
	for _, system := range []string{"darwin", "ios"} {
		assert.Equal(t, []string{
			"/opt/homebrew/lib/libpthreadpool.dylib", "/usr/local/lib/libpthreadpool.dylib", "/opt/local/lib/libpthreadpool.dylib",
		}, usualNamesOn(system))
	}

	usual := appleFolders
	t.Cleanup(func() { appleFolders = usual })
	appleFolders = []string{t.TempDir(), t.TempDir()}
	installed := filepath.Join(appleFolders[1], "mine.dylib")
	require.NoError(t, os.WriteFile(installed, nil, 0o600))
	assert.Equal(t, installed, pathOfSetting("darwin", "mine.dylib"))
	assert.Equal(t, filepath.Join(appleFolders[0], "missing.dylib"), pathOfSetting("darwin", "missing.dylib"))
	assert.Equal(t, "./mine.dylib", pathOfSetting("darwin", "./mine.dylib"))
	assert.Equal(t, "mine.so", pathOfSetting("linux", "mine.so"))
}
