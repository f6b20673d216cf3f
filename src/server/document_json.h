/* The keys of a shape that are about documents: "reading", "layout" and "nulls". */
#ifndef DG_DOCUMENT_JSON_H
#define DG_DOCUMENT_JSON_H

#include "core/shape/shape.h"
#include "server/json_member.h"

extern bool dg_is_document_key(const DgMember *member);

/* The shape must have its columns by now. */
extern void dg_read_document_keys(const JsonbValue *object, DgShape *shape);
extern void dg_put_document_keys(JsonbParseState **state, const DgShape *shape);

#endif
