/* The routes on connections and channels that need the program's keys or its network. */
#ifndef DG_PROGRAM_CONSOLE_SEALED_H
#define DG_PROGRAM_CONSOLE_SEALED_H

#include "program/console/call.h"

extern DgReply dg_list_connection_kinds(const DgCall *call);
extern DgReply dg_add_connection(const DgCall *call);
extern DgReply dg_test_connection(const DgCall *call);
extern DgReply dg_add_channel(const DgCall *call);
extern DgReply dg_test_channel(const DgCall *call);

#endif
