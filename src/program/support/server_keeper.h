/* The process that makes a private server, and removes it when told to or when its parent dies. */
#ifndef DG_PROGRAM_SERVER_KEEPER_H
#define DG_PROGRAM_SERVER_KEEPER_H

#include <sys/types.h>

/* The server's superuser, database and port. The port only names the socket. */
#define DG_PRIVATE_LOGIN "user=postgres dbname=postgres port=5432"

typedef struct DgKeeperPlan
{
	const char *bindir;
	pid_t parent;
	int report; /* gets the path of the socket's folder, and is closed when the keeper has ended */
	int log;	/* gets whatever says why the server did not start */
} DgKeeperPlan;

/* For the child of a fork with all signals blocked. SIGTERM ends it. */
extern _Noreturn void dg_keep_server(DgKeeperPlan plan);

#endif
