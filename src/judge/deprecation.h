/* Columns whose removal was announced. */
#ifndef DG_DEPRECATION_H
#define DG_DEPRECATION_H

#include "datatype/timestamp.h"

#include "core/compare/change.h"

/* A moment as DgDeprecation.until spells it. Fails unless it lies in the years 1 to 9999. */
extern const char *dg_deprecation_time(TimestampTz moment);

/* Is this one of the changes the loss of a column after its date, or of a constraint with it? */
extern bool dg_is_lapsed(DgChanges changes, const DgChange *change);

/* Clears "violates" for each such change, in place. */
extern DgChanges dg_allow_lapsed(DgChanges changes);

/* When the changed column may go and what replaces it, or NULL if it is not deprecated. */
extern const char *dg_deprecation_notice(const DgChange *change);

#endif
