/* A contract's "reading" as jsonb. */
#ifndef DG_READING_JSON_H
#define DG_READING_JSON_H

#include "utils/jsonb.h"

#include "core/shape/reading.h"

/* NULL if it states nothing. Fails, naming the cause, on a setting that is unknown or not valid. */
extern const DgFileReading *dg_reading_from_jsonb(Jsonb *json);

/* base, which may be NULL, with the settings that changes holds. A JSON null unsets one. */
extern const DgFileReading *dg_reading_merge(const DgFileReading *base, Jsonb *changes);

#endif
