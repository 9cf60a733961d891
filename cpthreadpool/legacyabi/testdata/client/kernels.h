void run_all(void *pool);
void run_on_own_pool(void);
void run_zero_tile(void);
void run_overflow(void);
