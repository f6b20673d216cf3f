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
#define dg_may_execute(function, role)                                                             \
	(object_aclcheck(ProcedureRelationId, function, role, ACL_EXECUTE) == ACLCHECK_OK)
#define dg_may_use_schema(schema, role)                                                            \
	(object_aclcheck(NamespaceRelationId, schema, role, ACL_USAGE) == ACLCHECK_OK)
#else
#define dg_parse_type_name(text) typeStringToTypeName(text)
#define dg_owns_schema(schema, role) pg_namespace_ownercheck(schema, role)
#define dg_may_execute(function, role)                                                             \
	(pg_proc_aclcheck(function, role, ACL_EXECUTE) == ACLCHECK_OK)
#define dg_may_use_schema(schema, role)                                                            \
	(pg_namespace_aclcheck(schema, role, ACL_USAGE) == ACLCHECK_OK)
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
#define dg_has_period(constraint) ((constraint)->conperiod)
#else
#define dg_is_enforced(constraint) true
#define dg_has_period(constraint) false
#endif

/* From 16 on, what a statement needs of a relation is listed apart from its range table. */
#if PG_VERSION_NUM >= 160000
#define DgPermissions RTEPermissionInfo
#define dg_query_permissions(query) ((query)->rteperminfos)
#define DG_PERMISSION_HOOK_PARAMETERS List *range_table, List *permissions, bool raises
#define DG_PERMISSION_HOOK_ARGUMENTS range_table, permissions, raises
#define dg_backend_at(index) pgstat_get_local_beentry_by_index(index)
#else
#define DgPermissions RangeTblEntry
#define dg_query_permissions(query) ((query)->rtable)
#define DG_PERMISSION_HOOK_PARAMETERS List *permissions, bool raises
#define DG_PERMISSION_HOOK_ARGUMENTS permissions, raises
#define dg_backend_at(index) pgstat_fetch_stat_local_beentry(index)
#endif

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

/* Tables have constraints of this kind from 18 on. */
#if PG_VERSION_NUM < 170000
#define CONSTRAINT_NOTNULL 'n'
#endif

#endif
