/* The core's host outside the server: each allocation is a malloc, so sanitizers see its edges. */
#ifndef DG_TEST_HOST_H
#define DG_TEST_HOST_H

#include <setjmp.h>

#include "core/support/host.h"

/* dg_fail fills in the failure and its message, then jumps here. */
extern jmp_buf *host_on_failure;
extern DgFailure host_failure;
extern char host_message[1024];

extern void host_free_all(void);

#endif
