/* Logging in with a PostgreSQL role and its password, and logging out. */
#ifndef DG_PROGRAM_CONSOLE_LOGIN_H
#define DG_PROGRAM_CONSOLE_LOGIN_H

#include "program/console/call.h"

extern DgReply dg_log_in(const DgCall *call);
extern DgReply dg_log_out(const DgCall *call);

#endif
