/* The "signature" of a function's shape, as jsonb. */
#ifndef DG_SIGNATURE_JSON_H
#define DG_SIGNATURE_JSON_H

#include "core/shape/signature.h"
#include "server/json_member.h"

/* An overload is a whole shape, which the caller knows how to read and write. */
typedef DgShape *DgShapeReader(const JsonbValue *object);
typedef JsonbValue *DgShapeWriter(JsonbParseState **state, const DgShape *shape);

/* NULL for a JSON null. Fails, naming the cause, on one that is not valid. */
extern DgSignature *dg_read_signature(const DgMember *outer, DgShapeReader *read_overload);

/* Writes nothing for NULL. */
extern void dg_put_signature(JsonbParseState **state, const DgSignature *signature,
							 DgShapeWriter *push_overload);

/* Is a stored shape a function's? It reads no more than it must. */
extern bool dg_stored_shape_has_signature(Datum json);

#endif
