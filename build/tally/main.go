// Tally runs a go test -json command. It prints a line for each package and the output
// of whatever failed, and appends "PASSED FAILED SKIPPED" to a file. It counts top-level
// tests, and exits with 0 whatever they do, so that later runs still happen.
//
// Usage: tally FILE COMMAND...
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"strings"
)

// event is a line of go test -json.
type event struct{ Action, Package, Test, Output string }

type counts struct{ passed, failed, skipped int }

func main() {
	total := run(os.Stdout, exec.Command(os.Args[2], os.Args[3:]...))
	file, err := os.OpenFile(os.Args[1], os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	if err == nil {
		_, err = fmt.Fprintln(file, total.passed, total.failed, total.skipped)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, command *exec.Cmd) (total counts) {
	reader, writer := io.Pipe()
	command.Stdout, command.Stderr = writer, os.Stderr
	go func() { writer.CloseWithError(command.Run()) }()

	packages := map[string][]event{}
	for lines := bufio.NewReader(reader); ; {
		line, err := lines.ReadString('\n')
		var e event
		switch {
		case err != nil:
			if total.failed == 0 && (err != io.EOF || total.passed == 0) {
				_, _ = fmt.Fprintf(out, "FAIL\t%s ran no test or did not finish: %v\n", command, err)
				total.failed++
			}
			return total
		case json.Unmarshal([]byte(line), &e) != nil:
			_, _ = io.WriteString(out, line)
		case e.Action == "build-output":
			_, _ = io.WriteString(out, e.Output)
		case e.Test == "" && (e.Action == "pass" || e.Action == "fail"):
			total.addPackage(out, packages[e.Package], e.Action == "fail")
		default:
			packages[e.Package] = append(packages[e.Package], e)
		}
	}
}

// addPackage counts the tests of a package that has finished, and prints its "ok" line or the
// output of its failures. A test that never ended, as after a timeout or a crash, counts as
// failed. A package that fails outside its tests, as when it does not build, counts as one
// failed test.
func (c *counts) addPackage(out io.Writer, events []event, failed bool) {
	results := map[string]string{}
	for _, e := range events {
		if e.Test != "" && e.Action != "output" {
			results[e.Test] = e.Action
		}
	}
	failedBefore := c.failed
	for test, result := range results {
		switch {
		case strings.Contains(test, "/"):
		case result == "pass":
			c.passed++
		case result == "skip":
			c.skipped++
		default:
			c.failed++
		}
	}
	outsideTests := failed && c.failed == failedBefore
	if outsideTests {
		c.failed++
	}
	for _, e := range events {
		result := results[e.Test]
		ofFailure := failed && result != "pass" && result != "skip" && !strings.HasPrefix(e.Output, "=== ")
		if outsideTests || ofFailure || e.Test == "" && strings.HasPrefix(e.Output, "ok ") {
			_, _ = io.WriteString(out, e.Output)
		}
	}
}
