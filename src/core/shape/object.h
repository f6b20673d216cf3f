/*
 * Objects: what stands around a relation's columns, such as indexes, triggers and grants.
 *
 * An object is a kind and some properties. Reading and writing JSON, comparing, renaming and the
 * fingerprint all follow the two tables in object.c, so a new kind is a row there and a reader.
 */
#ifndef DG_OBJECT_H
#define DG_OBJECT_H

#include <stdint.h>

#include "core/support/text.h"

/* The names that "include" takes, as bits. */
typedef enum DgGroup
{
	DG_INDEXES = 1 << 0,
	DG_TRIGGERS = 1 << 1,
	DG_POLICIES = 1 << 2,
	DG_GRANTS = 1 << 3,
	DG_REPLICATION = 1 << 4,
	DG_DEFINITION = 1 << 5
} DgGroup;

#define DG_GROUP_COUNT 6

/* A set of DgGroup. */
typedef unsigned DgInclude;

/* Fails on an unknown name. */
extern DgInclude dg_include_named(DgStrings names);
extern DgStrings dg_include_names(DgInclude include);

typedef enum DgProperty
{
	DG_P_NAME,
	DG_P_KEYS,
	DG_P_KEY_OPTIONS,
	DG_P_OPERATORS,
	DG_P_METHOD,
	DG_P_COLUMNS,
	DG_P_PREDICATE,
	DG_P_NULLS_NOT_DISTINCT,
	DG_P_DEFERRABLE,
	DG_P_INITIALLY_DEFERRED,
	DG_P_TIMING,
	DG_P_EVENTS,
	DG_P_FOR_EACH_ROW,
	DG_P_FUNCTION,
	DG_P_ARGUMENTS,
	DG_P_OLD_TABLE,
	DG_P_NEW_TABLE,
	DG_P_CONSTRAINT,
	DG_P_FROM,
	DG_P_FIRING,
	DG_P_COMMAND,
	DG_P_RESTRICTIVE,
	DG_P_ROLES,
	DG_P_USING,
	DG_P_WITH_CHECK,
	DG_P_ROLE,
	DG_P_PRIVILEGE,
	DG_P_GRANT_OPTION,
	DG_P_REVOKED,
	DG_P_IDENTITY,
	DG_P_PUBLISH,
	DG_P_INDIRECT,
	DG_P_QUERY,
	DG_P_OPTIONS,
	DG_P_STRATEGY,
	DG_P_LANGUAGE,
	DG_P_LIBRARY,
	DG_P_BODY,
	DG_P_STATEMENTS,
	DG_PROPERTY_COUNT
} DgProperty;

/* What a property's values are, which decides how they are compared, renamed and quoted. */
typedef enum DgContent
{
	DG_FLAG_CONTENT, /* has one value or none */
	DG_WORD_CONTENT, /* one of the property's choices */
	DG_NAME_CONTENT, /* an identifier, unquoted */
	DG_COLUMN_CONTENT,
	DG_LITERAL_CONTENT,
	DG_SQL_CONTENT, /* compared as text */
	DG_EXPRESSION_CONTENT,
	DG_QUERY_CONTENT
} DgContent;

typedef enum DgArity
{
	DG_SINGLE,
	DG_LIST,
	DG_SET
} DgArity;

typedef struct DgPropertyRow
{
	const char *key;
	DgContent content;
	DgArity arity;
	const char *const *choices; /* of a word; ends with NULL */
} DgPropertyRow;

typedef enum DgObjectKind
{
	DG_UNIQUE_INDEX,
	DG_EXCLUSION,
	DG_INDEX,
	DG_TRIGGER,
	DG_POLICY,
	DG_OWNER,
	DG_GRANT,
	DG_REPLICA_IDENTITY,
	DG_PUBLICATION,
	DG_VIEW_QUERY,
	DG_PARTITION_KEY,
	DG_FUNCTION_BODY,
	DG_OBJECT_KIND_COUNT
} DgObjectKind;

/* A set of DgProperty. */
typedef uint64_t DgProperties;

#define DG_PROPERTY_BIT(property) ((DgProperties) 1 << (property))

typedef struct DgKindRow
{
	const char *name;
	DgGroup group;	   /* 0 for a constraint: it is always read, and a new one is no drift */
	const char *label; /* a template for dg_object_fill */
	DgProperties required;
	DgProperties identifying; /* equal in an object and in the same object changed */
	DgProperties compared;	  /* equal in objects that mean the same */
	DgProperties kept;		  /* not compared, and there for drift_ddl */
} DgKindRow;

extern const DgPropertyRow dg_properties[DG_PROPERTY_COUNT];
extern const DgKindRow dg_object_kinds[DG_OBJECT_KIND_COUNT];

/* An object is stated whole: it does not have a property that has no values. */
typedef struct DgObject
{
	DgObjectKind kind;
	DgStrings values[DG_PROPERTY_COUNT];
	unsigned id; /* the OID of its index, when fresh from the catalog; never stored */
} DgObject;

typedef struct DgObjects
{
	DgObject *items;
	int count;
} DgObjects;

/* Adds a value, unless it is NULL. */
extern void dg_object_add(DgObject *object, DgProperty property, const char *value);
extern void dg_object_set_flag(DgObject *object, DgProperty property, bool is_set);

/* The first value, or NULL. */
extern const char *dg_object_value(const DgObject *object, DgProperty property);

/* Fails, naming the cause, on a property that is missing, foreign to the kind, or misspelt. */
extern void dg_object_validate(const DgObject *object);

/* Spells the values of a property that has some. */
typedef const char *DgPropertySpeller(const DgObject *object, DgProperty property);

/*
 * The template with each "{key}" replaced by that property. A part in square brackets is left out
 * if the object lacks the first property in it. A flag spells nothing.
 */
extern const char *dg_object_fill(const char *template, const DgObject *object,
								  DgPropertySpeller *spell);

/* What a message calls it, such as "trigger audit", and the same with its other properties. */
extern const char *dg_object_label(const DgObject *object);
extern const char *dg_object_text(const DgObject *object);

/* Sorts in an order that depends on neither OIDs nor unlisted names, and drops exact twins. */
extern DgObjects dg_objects_sorted(DgObjects objects);

#endif
