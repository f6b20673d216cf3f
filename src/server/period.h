/* Lengths of time, as rules state them and as messages show them. */
#ifndef DG_PERIOD_H
#define DG_PERIOD_H

#include "datatype/timestamp.h"

/* An interval such as "30 days" in microseconds. Fails, naming the rule, unless it is positive. */
extern int64 dg_period_read(const char *text, const char *rule);

/* A past time in its largest unit: "2 minutes ago". */
extern const char *dg_time_ago(TimestampTz time);

#endif
