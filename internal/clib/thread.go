package clib

// Thread is a C thread that spends its life in one call to Go.
type Thread struct {
	id    uintptr // a pthread_t
	entry handle
}

// StartThread starts one. Run must neither panic nor call runtime.Goexit.
func StartThread(run func()) (_ *Thread, err error) {
	t := &Thread{entry: entries.insert(func(Term, uintptr) { run() })}
	onPlainThread(func() { t.id, err = cStartThread(t.entry) })
	if err != nil {
		entries.remove(t.entry)
		return nil, refused(1, err)
	}
	return t, nil
}

// Join waits until the thread has ended.
func (t *Thread) Join() {
	cJoinThread(t.id)
	entries.remove(t.entry)
}
