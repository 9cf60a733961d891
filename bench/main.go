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
	"regexp"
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
	if *roundsFlag < 1 || *sliceFlag <= 0 || *cpusFlag < 1 {
		return fmt.Errorf("-rounds is %d, -slice is %v and -cpus is %d, but all must be positive", *roundsFlag, *sliceFlag, *cpusFlag)
	} else if flag.NArg() > 0 {
		return fmt.Errorf("%q is not a flag; quote an expression that has spaces", flag.Arg(0))
	}
	maker, filtered := work.NewMaker(), *casesFlag != "" || *onlyFlag != ""
	cases, err := chosenCases(maker, *longFlag || filtered)
	if err != nil {
		return err
	}
	constants, err := maker.Share()
	if err := errors.Join(err, os.MkdirAll(*outFlag, 0o777), printSetUp()); err != nil {
		return err
	}
	lacking := map[string][]string{}
	for n, c := range cases {
		showProgress(fmt.Sprintf("[%d/%d] %s", n+1, len(cases), c.name))
		err := c.measure(*roundsFlag, *sliceFlag, constants, lacking)
		if showProgress(""); err != nil {
			return err
		}
	}
	for _, what := range slices.Sorted(maps.Keys(lacking)) {
		fmt.Printf("Left out, %s: %s\n", what, strings.Join(slices.Compact(slices.Sorted(slices.Values(lacking[what]))), ", "))
	}
	if crowded := slices.DeleteFunc(slices.Clone(cases), func(c *benchCase) bool { return !c.crowded }); len(crowded) > 0 {
		fmt.Printf("Noise:   other programs took over a fifth of the CPUs in %d of %d cases\n", len(crowded), len(cases))
	}
	if svg, path := cases.plot(*cpusFlag), filepath.Join(*outFlag, "speedup.svg"); svg != "" && !filtered {
		if err := os.WriteFile(path, []byte(svg), 0o666); err != nil {
			return err
		}
		fmt.Println("Plot:   ", shortPath(path))
	}
	switch {
	case *longFlag:
		cases.printLong(os.Stdout)
	case filtered:
		cases.printContenders(os.Stdout)
		cases.printRatios(os.Stdout)
	default:
		cases.printSummary(os.Stdout)
	}
	return nil
}

func chosenCases(maker *work.Maker, fromAll bool) (results, error) {
	wantedCase, errCases := regexp.Compile("(?i)" + strings.TrimSpace(*casesFlag))
	wantedContender, errContenders := regexp.Compile("(?i)" + strings.TrimSpace(*onlyFlag))
	if err := errors.Join(errCases, errContenders); err != nil {
		return nil, err
	}
	newestC := "c-fork"
	if *forkFlag == "" {
		newestC = "c-library"
	}
	cases, matched := allCases(maker, *cpusFlag, newestC), false
	if !fromAll {
		cases = slices.DeleteFunc(cases, func(c *benchCase) bool { return c.table != summaryTable && c.table != scalingTable })
	}
	cases = slices.DeleteFunc(cases, func(c *benchCase) bool { return !wantedCase.MatchString(c.name) })
	if len(cases) == 0 {
		return nil, fmt.Errorf("no case matches %q", *casesFlag)
	}
	for _, c := range cases {
		wanted := wantedContender
		if !fromAll && c.table == summaryTable {
			wanted = c.summaryContenders()
		}
		c.quitIfCrowded = !fromAll
		matched = matched || slices.ContainsFunc(c.contenders, wanted.MatchString)
		c.contenders = slices.DeleteFunc(slices.Clone(c.contenders), func(name string) bool {
			return name != c.contenders[0] && !wanted.MatchString(name)
		})
	}
	if !matched {
		return nil, fmt.Errorf("no contender of those cases matches %q", *onlyFlag)
	}
	return cases, nil
}

func showProgress(text string) {
	if info, err := os.Stderr.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
		fmt.Fprint(os.Stderr, "\r\x1b[K", text)
	}
}

// shortPath fits a path in a line, from the repository's root if it lies there.
func shortPath(path string) string {
	return fit(strings.TrimPrefix(path, filepath.Dir(*outFlag)+"/"))
}

func fit(text string) string {
	const room = 90
	if runes := []rune(text); len(runes) > room {
		return string(runes[:room/2-1]) + "…" + string(runes[len(runes)-room/2:])
	}
	return text
}

func printSetUp() error {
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
	fmt.Printf("Method:  medians of %d interleaved rounds of %v; every contender's output is checked\n", *roundsFlag, *sliceFlag)
	return pool.Close()
}
