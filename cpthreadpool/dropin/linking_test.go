//go:build linux && cgo && !pthreadpool_link

package dropin_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/internal/testenv"
)

// prelude begins each script. Its function program builds testdata/program with the given linker flags.
const prelude = `
library=$SOURCE/testdata/library.c standin=$SOURCE/../../internal/clib/testdata/standin.c
program() { here=$PWD; (cd "$SOURCE" && go build -o "$here/program" -ldflags "$1" ./testdata/program); }
`

// shared makes what several cases use. linked.o refers to the library, as a user's cgo code would.
const shared = `
cc -shared -fPIC -o liblibrary.so "$library" "$REAL"
echo 'void library_sum(void); void *linked_sum(void) { return library_sum; }' | cc -c -fPIC -xc -o linked.o -
cc -c -fPIC "$library" "$standin"
ar rcs libarchive.a library.o
ar rcs libpthreadpool.a standin.o
program ''
mv program opener
`

func TestEachWayToLink(t *testing.T) {
	testenv.NeedNative(t)
	if os.Getenv("CC") != "" {
		t.Skip("this needs the system's own compilers and C library, but CC is set")
	}
	source, err := filepath.Abs(".")
	require.NoError(t, err)
	dir := t.TempDir()
	run := func(script string) (string, error) {
		command := exec.CommandContext(t.Context(), "sh", "-ec", prelude+script)
		command.Dir = dir
		command.Env = append(command.Environ(), "SOURCE="+source, "REAL="+cpthreadpool.Path())
		output, err := command.CombinedOutput()
		return string(output), err
	}
	output, err := run(shared)
	require.NoError(t, err, output)

	const reaches, misses = `(?m)^4950 <nil>$`, `(?m)^4950 dropin: no loop reached the pool: .*`
	for name, c := range map[string]struct{ script, want string }{
		"shared": {`program "-extldflags '-Wl,--as-needed $PWD/linked.o $PWD/liblibrary.so'" && ./program`, reaches},
		"dlopen": {`./opener ./liblibrary.so`, reaches},
		"dlopen, with a visible copy": {
			`cc -shared -o libcopy.so library.o standin.o && ./opener ./libcopy.so`, reaches},
		"static archive": {
			`program "-extldflags '$PWD/linked.o $PWD/libarchive.a $PWD/libpthreadpool.a'" && ./program`, reaches},
		"static program": {
			`program "-extldflags '-static $PWD/linked.o $PWD/libarchive.a $PWD/libpthreadpool.a'" && ./program`, reaches},
		"whole archive": {
			`! program "-extldflags '-Wl,--whole-archive $PWD/libpthreadpool.a -Wl,--no-whole-archive'"`, "multiple definition of .pthreadpool_"},
		"Bsymbolic": {
			`cc -shared -Wl,-Bsymbolic -o libcopy.so library.o standin.o && ./opener ./libcopy.so`, misses + "-Bsymbolic"},
		"hidden copy": {
			`cc -shared -fPIC -fvisibility=hidden -o libcopy.so "$library" "$standin" && ./opener ./libcopy.so`, misses + "hidden"},
		"RTLD_DEEPBIND": {`./opener ./liblibrary.so deep`, misses + "RTLD_DEEPBIND"},
		"Go's linker":   {`program -linkmode=internal && ./program ./liblibrary.so`, misses + "-linkmode=internal"},
	} {
		t.Run(name, func(t *testing.T) {
			output, err := run(c.script)
			require.NoError(t, err, output)
			assert.Regexp(t, c.want, output)
		})
	}
}
