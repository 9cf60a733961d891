/* A stand-in for the C library's header, which a project has bundled. */
#pragma once

typedef struct pthreadpool *pthreadpool_t;
