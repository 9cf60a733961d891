// Bench compares this library with its peers. make bench builds and runs it;
// README.md has the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/bench/work"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
)

var (
	longFlag     = flag.Bool("long", false, "run every case and peer, and print Markdown with intervals")
	keyFlag      = flag.Bool("key", false, "run and print only the table of key ratios; -cases and -contenders pick its rows")
	nnpackFlag   = flag.Bool("nnpack", false, "run the layers of the real NNPACK; make bench-nnpack builds with it")
	timeFlag     = flag.Duration("time", 0, "add rounds to the summary's unclear rows until the run has lasted this long; make bench passes what the build left of 90s")
	roundsFlag   = flag.Int("rounds", 15, "slices that each contender gets in each case")
	sliceFlag    = flag.Duration("slice", 6*time.Millisecond, "length of a slice")
	casesFlag    = flag.String("cases", "", "run only the cases that match this expression, and print a line for each contender")
	onlyFlag     = flag.String("contenders", "", "run only the contenders that match this expression, and each case's first")
	cpusFlag     = flag.Int("cpus", runtime.GOMAXPROCS(0), "threads for each contender")
	outFlag      = flag.String("out", "out", "folder that has the C peers and gets the plot")
	bookwormFlag = flag.String("bookworm", "", "path of Debian bookworm's libpthreadpool")
	forkFlag     = flag.String("fork", "", "path of the Google fork's libpthreadpool")
	childFlag    = flag.String("child", "", "internal: be this contender")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	run := compare
	if *childFlag != "" {
		run = func() error { return serveAsChild(*childFlag) }
	}
	if err := run(); err != nil {
		log.Fatal("bench: ", err)
	}
}

func compare() error {
	deadline := time.Now().Add(*timeFlag)
	if *roundsFlag < 1 || *sliceFlag <= 0 || *cpusFlag < 1 {
		return fmt.Errorf("-rounds is %d, -slice is %v and -cpus is %d, but all must be positive", *roundsFlag, *sliceFlag, *cpusFlag)
	} else if flag.NArg() > 0 {
		return fmt.Errorf("%q is not a flag; quote an expression that has spaces", flag.Arg(0))
	}
	newestC := "c-fork"
	if *forkFlag == "" {
		newestC = "c-library"
	}
	maker := work.NewMaker()
	wanted := choice{long: *longFlag, key: *keyFlag, nnpack: *nnpackFlag, cases: *casesFlag, contenders: *onlyFlag}
	var all []*benchCase
	if wanted.nnpack {
		all = nnpackCases(maker, *cpusFlag)
	} else {
		all = allCases(maker, *cpusFlag, newestC)
	}
	cases, err := wanted.from(all)
	if err != nil {
		return err
	}
	constants, err := maker.Share()
	err = errors.Join(err, os.MkdirAll(*outFlag, 0o777), printSetUp(wanted))
	if err != nil {
		return err
	}
	m := meter{length: *sliceFlag, constants: constants, lacking: map[string][]string{}}
	for n, c := range cases {
		showProgress(fmt.Sprintf("[%d/%d] %s", n+1, len(cases), c.name))
		err = m.measure(c, *roundsFlag)
		showProgress("")
		if err != nil {
			return err
		}
	}
	if wanted.summary() {
		err = m.clarify(cases, deadline)
		if err != nil {
			return err
		}
	}
	printCaveats(cases, m.lacking)
	return report(cases, wanted)
}

func printCaveats(cases results, lacking map[string][]string) {
	for _, what := range slices.Sorted(maps.Keys(lacking)) {
		fmt.Printf("Left out, %s: %s\n", what, strings.Join(slices.Compact(slices.Sorted(slices.Values(lacking[what]))), ", "))
	}
	disturbed := slices.DeleteFunc(slices.Clone(cases), func(c *benchCase) bool { return !c.crowded && !c.skipped })
	if len(disturbed) > 0 {
		fmt.Printf("Noise:   other programs took over a fifth of the CPUs in %d of %d cases\n", len(disturbed), len(cases))
	}
}

func report(cases results, wanted choice) error {
	svg := cases.plot(*cpusFlag)
	if svg != "" && !wanted.filtered() && !wanted.key {
		path := filepath.Join(*outFlag, "speedup.svg")
		err := os.WriteFile(path, []byte(svg), 0o666)
		if err != nil {
			return err
		}
		fmt.Println("Plot:   ", shortPath(path))
	}
	switch {
	case wanted.nnpack:
		cases.printNNPACK(os.Stdout)
	case wanted.key:
		cases.printKeyRatios(os.Stdout)
	case wanted.long:
		cases.printLong(os.Stdout)
	case wanted.filtered():
		cases.printContenders(os.Stdout)
		cases.printLoaded(os.Stdout, true)
		cases.printKeyRatios(os.Stdout)
		cases.printFurtherRatios(os.Stdout)
	default:
		cases.printSummary(os.Stdout)
	}
	return nil
}

func showProgress(text string) {
	info, err := os.Stderr.Stat()
	if err == nil && info.Mode()&os.ModeCharDevice != 0 {
		fmt.Fprint(os.Stderr, "\r\x1b[K", text)
	}
}

// shortPath shortens a path to fit in a line. A path inside the repository is given from the
// repository's root.
func shortPath(path string) string {
	return fit(strings.TrimPrefix(path, filepath.Dir(*outFlag)+"/"))
}

func fit(text string) string {
	const room = 90
	runes := []rune(text)
	if len(runes) > room {
		return string(runes[:room/2-1]) + "…" + string(runes[len(runes)-room/2:])
	}
	return text
}

func printSetUp(wanted choice) error {
	pool, err := pthreadpool.New(pthreadpool.WithThreads(1))
	if err != nil {
		return err
	}
	library := shortPath(cpthreadpool.Path())
	if err := cpthreadpool.Load(); err != nil {
		library = fit("none: " + err.Error())
	}
	fmt.Printf("Machine: %s/%s, %d CPUs, %s; %d threads, %v engine\nLibrary: %s\n",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), *cpusFlag, pool.Engine(), library)
	rounds := fmt.Sprint(*roundsFlag)
	if wanted.summary() {
		rounds += " or more"
	}
	fmt.Printf("Method:  medians of %s interleaved rounds of %v; every contender's output is checked\n", rounds, *sliceFlag)
	return pool.Close()
}
