package policy

import (
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"
)

// Go polls the network only when a processor has no goroutine to run, so runtime.Gosched does not
// make it poll. Sleeping does, but leaves the CPU idle, and waking from that is slow. So a goroutine
// waits for a pipe that it has just written to. Its processor runs the other goroutines, polls the
// network, finds the pipe ready, and runs the goroutine again. Others that the poll finds are queued
// behind it.

// selfPipe is that pipe.
type selfPipe struct {
	mu             sync.Mutex // held by the goroutine that is waiting
	reader, writer *os.File
	raw            syscall.RawConn
	written        bool
	buffer         [1]byte
	onReadable     func(fd uintptr) (done bool) // writeOnce, bound once so that a wait allocates nothing
	releasePoller  *time.Timer
}

// While a goroutine waits for the pipe, an idle thread of Go's may block in the poller with no deadline. If
// another thread takes the pipe's event, the idle one stays blocked, and Go reports no deadlock meanwhile. So
// each wait ends by setting a timer with this delay, which wakes the idle thread. That fails only if the
// thread takes longer than the delay to enter the poller. The delay is far longer than GiveWayAfter, so the
// timer does not fire while the waits go on.
const releasePollerDelay = 50 * time.Millisecond

// processPipe is opened when it is first needed, and is never closed.
var processPipe selfPipe

// pollNetwork blocks until Go has polled the network. It reports false at once if another goroutine is
// waiting for that already, or if the pipe fails. It also does on Windows, where Go cannot poll a pipe.
func pollNetwork() (polled bool) {
	p := &processPipe
	if runtime.GOOS == "windows" || !p.mu.TryLock() {
		return false
	}
	defer p.mu.Unlock()
	return p.open() == nil && p.awaitOwnWrite() == nil
}

func (p *selfPipe) open() (err error) {
	if p.reader == nil {
		p.reader, p.writer, err = os.Pipe()
	}
	if err == nil && p.raw == nil {
		p.onReadable = p.writeOnce
		p.releasePoller = time.AfterFunc(releasePollerDelay, func() {})
		p.raw, err = p.reader.SyscallConn()
	}
	return err
}

func (p *selfPipe) awaitOwnWrite() error {
	// When a goroutine that is locked to its thread blocks, Go may leave its processor idle without
	// polling. If the processor has a goroutine to run, Go finds it a thread, which then polls.
	WakeIdleProcessor()
	p.written = false
	err := p.raw.Read(p.onReadable)
	if p.written { // empty the pipe, since the poller may not report a write to one that has data
		_, _ = p.reader.Read(p.buffer[:])
	}
	p.releasePoller.Reset(releasePollerDelay)
	return err
}

// writeOnce is called by RawConn.Read, which waits for the poller whenever it returns false. So it
// writes in its first call, and ends the wait in its second.
func (p *selfPipe) writeOnce(uintptr) (done bool) {
	if p.written {
		return true
	}
	_, err := p.writer.Write(p.buffer[:])
	p.written = err == nil
	return !p.written
}
