#ifndef THREADSPY_SPY_H
#define THREADSPY_SPY_H

int spy_started(void);

// Forgets one noted thread and returns its id, or 0 if there is none.
int spy_take_thread(void);

#endif
