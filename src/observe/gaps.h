/* What observing may have missed. Each text is a clause that can follow "because". */
#ifndef DG_GAPS_H
#define DG_GAPS_H

#include "datatype/timestamp.h"

#include "core/support/text.h"

/* In seconds. */
extern int dg_max_merge_age;

/* Since when this server has seen every use in this database. It must be observing. */
extern TimestampTz dg_observed_since(void);

/* Why a use between start and now could be unknown here. With DT_NOEND, only a use made lately. */
extern DgStrings dg_observation_gaps(TimestampTz start);

#endif
