/* What we need to know about Citus. */
#ifndef DG_CITUS_H
#define DG_CITUS_H

#include "catalog/reader.h"

/* Is it one of the tables in which Citus keeps a part of a distributed table? */
extern bool dg_is_citus_shard(const DgRelation *relation);

#endif
