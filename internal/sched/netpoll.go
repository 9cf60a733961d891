package sched

import (
	"os"
	"runtime"
	"sync"
	"syscall"
)

// Go polls the network only when a processor has no goroutine to run, so runtime.Gosched does not
// make it poll. Sleeping does, but the thread then needs a slow wake-up. So a worker waits for a
// pipe that it has just written to. Its processor runs the other goroutines, polls the network,
// finds the pipe ready, and comes straight back to the worker.

// selfPipe is that pipe. The process has one, from the first time that a worker pauses.
type selfPipe struct {
	mu             sync.Mutex
	reader, writer *os.File
	raw            syscall.RawConn
	written        bool
	buffer         [1]byte
	onReadable     func(fd uintptr) (done bool) // writeOnce, bound once so that a wait allocates nothing
}

var openSelfPipe = sync.OnceValues(func() (p *selfPipe, err error) {
	p = new(selfPipe)
	p.onReadable = p.writeOnce
	p.reader, p.writer, err = os.Pipe()
	if err == nil {
		p.raw, err = p.reader.SyscallConn()
	}
	return p, err
})

// pollNetwork blocks until Go has polled the network. It only yields where Go cannot poll a
// pipe, as on Windows, or if the process has no file descriptor left.
func pollNetwork() {
	p, err := openSelfPipe()
	if err == nil {
		err = p.awaitOwnWrite()
	}
	if err != nil {
		runtime.Gosched()
	}
}

func (p *selfPipe) awaitOwnWrite() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.written = false
	err := p.raw.Read(p.onReadable)
	if p.written {
		_, _ = p.reader.Read(p.buffer[:]) // the poller reports a write for certain only if the pipe was empty
	}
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
