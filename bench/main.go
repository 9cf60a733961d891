// Bench compares this library with its peers. make bench builds and runs it;
// docs/performance.md has the method.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
	"github.com/pthreadpool/pthreadpool/examples/bench/work"
)

var (
	roundsFlag   = flag.Int("rounds", 5, "turns that each contender gets in each case")
	sliceFlag    = flag.Duration("slice", 6*time.Millisecond, "length of a turn")
	casesFlag    = flag.String("cases", "", "run only the cases that match this expression")
	onlyFlag     = flag.String("contenders", "", "run only the contenders that match this expression")
	cpusFlag     = flag.Int("cpus", runtime.GOMAXPROCS(0), "sweep thread counts up to this")
	outFlag      = flag.String("out", "out", "folder that has the C peers and gets the plot")
	bookwormFlag = flag.String("bookworm", "", "path of Debian bookworm's libpthreadpool")
	forkFlag     = flag.String("fork", "", "path of the Google fork's libpthreadpool")

	childFlag   = flag.String("child", "", "internal: be this contender")
	threadsFlag = flag.Int("threads", 2, "internal")
	busyFlag    = flag.Int("busy", 0, "internal")
	callersFlag = flag.Int("callers", 0, "internal")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	run := compare
	if *childFlag != "" {
		run = func() error { return serveAsChild(*childFlag, *threadsFlag, *busyFlag, *callersFlag) }
	}
	if err := run(); err != nil {
		log.Fatal("bench: ", err)
	}
}

func compare() error {
	if *roundsFlag < 1 || *sliceFlag <= 0 {
		return fmt.Errorf("-rounds is %d and -slice is %v, but both must be positive", *roundsFlag, *sliceFlag)
	}
	if err := printSetUp(); err != nil {
		return err
	}
	cases, err := chosenCases()
	if err != nil {
		return err
	}
	var lacking []string
	for n, c := range cases {
		fmt.Fprintf(os.Stderr, "[%d/%d] %s\n", n+1, len(cases), c.name)
		missing, err := c.measure(*roundsFlag, *sliceFlag)
		if err != nil {
			return err
		}
		lacking = append(lacking, missing...)
	}
	slices.Sort(lacking)
	for _, line := range slices.Compact(lacking) {
		fmt.Println("Left out", line)
	}
	r := results(cases)
	if err := r.plot(filepath.Join(*outFlag, "speedup.svg")); err != nil {
		return err
	}
	r.printOthers()
	r.printTargets()
	r.printLosses()
	r.printPeers()
	return nil
}

func chosenCases() ([]*benchCase, error) {
	wantedCase, err := regexp.Compile(*casesFlag)
	if err != nil {
		return nil, err
	}
	wantedContender, err := regexp.Compile(*onlyFlag)
	if err != nil {
		return nil, err
	}
	cases := slices.DeleteFunc(allCases(work.Maker{StepNanoseconds: work.Step()}, *cpusFlag),
		func(c *benchCase) bool { return !wantedCase.MatchString(c.name) })
	if len(cases) == 0 {
		return nil, fmt.Errorf("no case matches %q", *casesFlag)
	}
	for _, c := range cases {
		c.contenders = slices.DeleteFunc(slices.Clone(c.contenders), func(name string) bool {
			return name != c.contenders[0] && !wantedContender.MatchString(name)
		})
	}
	return cases, nil
}

func printSetUp() error {
	pool, err := pthreadpool.New(pthreadpool.WithThreads(1))
	if err != nil {
		return err
	}
	library := cpthreadpool.Path()
	if err := cpthreadpool.Load(); err != nil {
		library = "none: " + err.Error()
	}
	fmt.Printf("Engine:  %v\nLibrary: %s\nMachine: %s/%s, %d CPUs, %s\nMethod:  medians of %d interleaved rounds of %v\n",
		pool.Engine(), library, runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), *roundsFlag, *sliceFlag)
	return pool.Close()
}
