package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/pthreadpool/pthreadpool/examples/bench/contend"
	"github.com/pthreadpool/pthreadpool/examples/bench/work"
)

// process is one contender in one case. It is stopped between its turns, since
// a pool that spins would slow the others.
//
// It reads its loops, runs them once, and prints "ready" and their checksum, or
// "lacking" and what it lacks. Then each request is a word and three durations
// in nanoseconds, and each answer three numbers:
//
//	time BUDGET IDLE LEAST_BATCH -> median, p99, allocations
//	rest BUDGET IDLE 0           -> CPU time of running for BUDGET, then resting for IDLE, 0, 0
type process struct {
	name     string
	command  *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
	checksum string
}

// reading is one answer.
type reading struct{ median, p99, allocations float64 }

func commandFor(name string, c *benchCase) (*exec.Cmd, error) {
	kind, variant, _ := strings.Cut(name, "/")
	threads := strconv.Itoa(c.threads)
	if !strings.HasPrefix(kind, "c-") {
		self, err := os.Executable()
		command := exec.Command(self, "-child", name, "-threads", threads,
			"-busy", strconv.Itoa(c.busy), "-callers", strconv.Itoa(c.callers))
		command.Env = append(os.Environ(), "GOMAXPROCS="+strconv.Itoa(c.processors))
		return command, err
	}
	program := kind
	if library, isPool := map[string]string{"c-bookworm": *bookwormFlag, "c-fork": *forkFlag}[kind]; isPool {
		if program, variant = "c-pthreadpool", library; library == "" {
			return nil, fmt.Errorf("%w its library, which make deps unpacks", contend.ErrLacking)
		}
	}
	path := filepath.Join(*outFlag, program)
	if _, err := os.Stat(path); err != nil {
		needs := map[string]string{"c-tbb": " and libtbb-dev", "c-openmp": " with OpenMP"}[kind]
		return nil, fmt.Errorf("%w g++%s", contend.ErrLacking, needs)
	}
	return exec.Command(path, threads, variant), nil
}

func startProcess(name string, c *benchCase) (_ *process, err error) {
	p := &process{name: name}
	if p.command, err = commandFor(name, c); err != nil {
		return nil, err
	}
	p.command.Stderr = os.Stderr
	requests, errIn := p.command.StdinPipe()
	answers, errOut := p.command.StdoutPipe()
	if err := errors.Join(errIn, errOut, p.command.Start()); err != nil {
		return nil, err
	}
	p.requests, p.answers = requests, bufio.NewReader(answers)
	errWrite := work.Write(p.requests, c.loops)
	line, err := p.answer()
	word, rest, _ := strings.Cut(line, " ")
	if err = errors.Join(errWrite, err); err == nil && word != "ready" {
		err = fmt.Errorf("%w %s", contend.ErrLacking, rest)
	}
	if err != nil {
		p.end()
		return nil, err
	}
	p.checksum = rest
	return p, nil
}

func (p *process) answer() (string, error) {
	watchdog := time.AfterFunc(30*time.Second, func() { _ = p.command.Process.Signal(syscall.SIGQUIT) })
	defer watchdog.Stop()
	line, err := p.answers.ReadString('\n')
	if err != nil {
		return "", fmt.Errorf("%s gave no answer: %w", p.name, err)
	}
	return strings.TrimSpace(line), p.command.Process.Signal(syscall.SIGSTOP)
}

func (p *process) ask(request string, budget, idle, leastBatch time.Duration) (r reading, err error) {
	if err := p.command.Process.Signal(syscall.SIGCONT); err != nil {
		return r, err
	}
	if _, err := fmt.Fprintln(p.requests, request, int64(budget), int64(idle), int64(leastBatch)); err != nil {
		return r, err
	}
	line, err := p.answer()
	if err == nil {
		_, err = fmt.Sscan(line, &r.median, &r.p99, &r.allocations)
	}
	return r, err
}

func (p *process) end() {
	_ = p.command.Process.Kill()
	_ = p.command.Wait() // reports the kill
}
