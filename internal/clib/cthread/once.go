package cthread

import "sync"

// Once is like sync.Once, but a call that fails does not count. It is for work that
// needs a thread, which the system may refuse now and grant later.
type Once struct {
	mu   sync.Mutex
	done bool
}

// Do calls work and returns its error, unless an earlier call has succeeded.
func (o *Once) Do(work func() error) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.done {
		return nil
	}
	err := work()
	o.done = err == nil
	return err
}
