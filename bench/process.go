package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/pthreadpool/pthreadpool/bench/contend"
	"github.com/pthreadpool/pthreadpool/cpthreadpool"
)

// process is the child process that runs one contender on one case. It is stopped between its
// slices, since a pool that spins would slow the other contenders.
//
// The child maps the shared weights and inputs from file descriptor 3, reads its job from standard
// input, and runs the job once. It then prints "ready". If it cannot run, it prints "lacking" and
// what it lacks. After that, each request is a line with a word and the four durations of a slice,
// in nanoseconds. The words and their answers are:
//
//	time  -> time, p99, allocations, CPU time
//	once  -> the same, without warm-up runs, for a job that is far longer than a slice
//	rest  -> CPU time of running for the budget and then being idle, 0, 0, 0
//	check -> checksum, digest
type process struct {
	name     string
	command  *exec.Cmd
	requests io.Writer
	answers  *bufio.Reader
	twin     *process // the neighbour secondProcess, or nil
}

// slice is one contender's share of the time in a round.
type slice struct {
	warmUp     time.Duration // how long to run before taking samples
	budget     time.Duration // how long to take samples
	idle       time.Duration // how long to sleep before each sample
	leastBatch time.Duration // a sample repeats the job until it lasts this long
}

// reading is the result of a slice. Its figures are for one run of the job, and its times are in
// nanoseconds.
type reading struct {
	time, p99, allocations float64
	cpuTime                float64 // of the whole process, pauses included; 0 for a C program
}

func commandFor(name string, c *benchCase) (command *exec.Cmd, job []byte, err error) {
	program, form, _ := strings.Cut(name, "/")
	if !strings.HasPrefix(program, "c-") {
		self, errSelf := os.Executable()
		command = exec.Command(self, "-child", name)
		command.Env = append(os.Environ(), "GOMAXPROCS="+strconv.Itoa(c.processors))
		job, err = json.Marshal(c)
		return command, append(job, '\n'), errors.Join(errSelf, err)
	}
	library, isPool := map[string]string{"c-bookworm": *bookwormFlag, "c-fork": *forkFlag, "c-library": cpthreadpool.Path()}[program]
	if isPool {
		program = "c-pthreadpool"
		if library == "" {
			return nil, nil, fmt.Errorf("%w its library, which make deps unpacks", contend.ErrLacking)
		}
	}
	path := filepath.Join(*outFlag, program)
	if _, err := os.Stat(path); err != nil {
		needs := map[string]string{"c-tbb": " and libtbb-dev", "c-openmp": " with OpenMP"}[program]
		return nil, nil, fmt.Errorf("%w g++%s", contend.ErrLacking, needs)
	}
	loops, outputs := slices.Concat(c.Requests...), 0
	for _, l := range loops {
		job = fmt.Appendln(job, l.Shape, l.RangeI, l.RangeJ, l.TileI, l.TileJ, l.From, l.To, l.Steps,
			l.Depth, l.Width, l.Window, l.Input, l.Weights, l.Outputs())
		outputs += l.Outputs()
	}
	return exec.Command(path, strconv.Itoa(c.Threads), form, library), append(fmt.Appendln(nil, len(loops), outputs), job...), nil
}

func startProcess(name string, c *benchCase, constants *os.File) (*process, error) {
	command, job, err := commandFor(name, c)
	if err != nil {
		return nil, err
	}
	command.Stderr, command.ExtraFiles = os.Stderr, []*os.File{constants}
	requests, errIn := command.StdinPipe()
	answers, errOut := command.StdoutPipe()
	if err := errors.Join(errIn, errOut, command.Start()); err != nil {
		return nil, err
	}
	p := &process{name: name, command: command, requests: requests, answers: bufio.NewReader(answers)}
	line, err := p.exchange(job)
	if err == nil && line != "ready" {
		err = fmt.Errorf("%w%s", contend.ErrLacking, strings.TrimPrefix(line, contend.ErrLacking.Error()))
	}
	if err != nil {
		p.end()
		return nil, err
	}
	return p, nil
}

func (p *process) exchange(request []byte) (answer string, err error) {
	watchdog := time.AfterFunc(30*time.Second, func() { _ = p.command.Process.Signal(syscall.SIGQUIT) })
	defer watchdog.Stop()
	errSignal := p.command.Process.Signal(syscall.SIGCONT)
	_, errWrite := p.requests.Write(request)
	answer, err = p.answers.ReadString('\n')
	err = errors.Join(errSignal, errWrite, err)
	if err != nil {
		return "", fmt.Errorf("%s gave no answer: %w", p.name, err)
	}
	return strings.TrimSpace(answer), p.command.Process.Signal(syscall.SIGSTOP)
}

func (p *process) ask(request string, s slice, answers ...any) error {
	line, err := p.exchange(fmt.Appendln(nil, request, int64(s.warmUp), int64(s.budget), int64(s.idle), int64(s.leastBatch)))
	if err != nil {
		return err
	}
	if _, err := fmt.Sscan(line, answers...); err != nil {
		return fmt.Errorf("%s answered %q to %s: %w", p.name, line, request, err)
	}
	return nil
}

func (p *process) end() {
	if p.twin != nil {
		p.twin.end()
	}
	_ = p.command.Process.Kill()
	_ = p.command.Wait() // its error would only report the kill
}
