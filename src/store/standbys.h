/* The standbys whose uses count for this database. sql/standbys.sql works out which they are. */
#ifndef DG_STANDBYS_H
#define DG_STANDBYS_H

#include "datatype/timestamp.h"
#include "nodes/pg_list.h"

/* All the standbys of one name. The last two times are DT_NOBEGIN until each of them has been
 * merged. */
typedef struct DgStandby
{
	const char *name;
	int servers;
	TimestampTz last_seen_at; /* DT_NOBEGIN for one that does not stream */
	TimestampTz merged_at;
	TimestampTz observed_since;
} DgStandby;

/* Of DgStandby, in order of name. */
extern List *dg_known_standbys(void);

/* Raises if no standby has that name. One that is seen or merged later counts again. */
extern void dg_standby_forget(const char *name);

#endif
