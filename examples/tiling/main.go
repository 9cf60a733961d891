// Command tiling shows how to use package profile. It profiles a network with three badly tiled
// layers, runs the network again with the tile sizes that the report calls for, and prints both
// reports and the speed-up.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/pthreadpool/pthreadpool"
	"github.com/pthreadpool/pthreadpool/profile"
)

func main() {
	pool, err := pthreadpool.New()
	if err != nil {
		log.Fatal(err)
	}
	compare(os.Stdout, pool, 200)
	err = pool.Close()
	if err != nil {
		log.Fatal(err)
	}
}

func compare(w io.Writer, pool *pthreadpool.Pool, runs int) {
	n := newNetwork()
	reportBefore, before := record(pool, runs, func() { n.run(pool, asPorted) })
	reportAfter, after := record(pool, runs, func() { n.run(pool, mended) })
	_, _ = fmt.Fprintf(w, "As ported:\n%s\nMended:\n%s\nA run on %d threads took %v, and now takes %v: %.2f times as fast.\n",
		reportBefore, reportAfter, pool.Threads(), before.Round(time.Microsecond), after.Round(time.Microsecond),
		float64(before)/float64(after))
}

// record calls run the given number of times. It returns the profile of all those calls, and the mean
// time of one. It takes that from the profile, since on Windows package time cannot measure so short a call.
func record(pool *pthreadpool.Pool, runs int, run func()) (profile.Report, time.Duration) {
	recording := profile.Start(pool)
	for range runs {
		run()
	}
	report := recording.Stop()
	var total time.Duration
	for _, loop := range report {
		total += loop.Time
	}
	return report, total / time.Duration(runs)
}
