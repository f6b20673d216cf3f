/* Shapes and rules as jsonb, read and written without a detour through text. */
#ifndef DG_SHAPE_JSON_H
#define DG_SHAPE_JSON_H

#include "utils/jsonb.h"

#include "core/shape/shape.h"

/* Fails, naming the cause, on anything that is not a valid shape. */
extern DgShape *dg_shape_from_jsonb(Jsonb *json);

/* The same for a shape that was validated before it was stored. */
extern DgShape *dg_shape_from_stored(Datum json);

extern DgRules dg_rules_from_jsonb(Jsonb *json);

/* Sets the keys that settings holds. A JSON null unsets a key, except "default". */
extern void dg_column_merge_jsonb(DgColumn *column, Jsonb *settings);

extern Jsonb *dg_shape_to_jsonb(const DgShape *shape);

/* Would the two be stored alike, "source" aside? */
extern bool dg_shapes_equal(const DgShape *a, const DgShape *b);

#endif
