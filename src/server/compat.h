/* Differences between PostgreSQL versions. No other file tests PG_VERSION_NUM. */
#ifndef DG_COMPAT_H
#define DG_COMPAT_H

#if PG_VERSION_NUM < 150001
#error "driftguard needs PostgreSQL 15.1 or later"
#endif

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#define dg_parse_type_name(text) typeStringToTypeName(text, NULL)
#define dg_owns_schema(schema, role) object_ownercheck(NamespaceRelationId, schema, role)
#else
#define dg_parse_type_name(text) typeStringToTypeName(text)
#define dg_owns_schema(schema, role) pg_namespace_ownercheck(schema, role)
#endif

/* The JSON parser's actions return a status from 16 on. */
#if PG_VERSION_NUM >= 160000
#define DgJsonActionResult JsonParseErrorType
#define DG_RETURN_FROM_JSON_ACTION return JSON_SUCCESS
#else
#define DgJsonActionResult void
#define DG_RETURN_FROM_JSON_ACTION ((void) 0)
#endif

#if PG_VERSION_NUM >= 170000
#define dg_json_lexer(text, length, encoding, unescapes)                                           \
	makeJsonLexContextCstringLen(NULL, text, length, encoding, unescapes)
#else
#define dg_json_lexer(text, length, encoding, unescapes)                                           \
	makeJsonLexContextCstringLen((char *) (text), (int) (length), encoding, unescapes)
#endif

#if PG_VERSION_NUM >= 180000
#define dg_is_enforced(constraint) ((constraint)->conenforced)
#else
#define dg_is_enforced(constraint) true
#endif

/* Tables have constraints of this kind from 18 on. */
#if PG_VERSION_NUM < 170000
#define CONSTRAINT_NOTNULL 'n'
#endif

#endif
