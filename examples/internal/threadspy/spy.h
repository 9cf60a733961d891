#ifndef THREADSPY_SPY_H
#define THREADSPY_SPY_H

// Returns how many threads shared libraries have started.
int spy_started(void);

// Removes one id from the set of threads that have run a tile, and returns it. Returns 0 if the set
// is empty.
int spy_take_thread(void);

#endif
