/* The DDL that gives a relation one part of a contract, for drift_ddl and drift_repair alike. */
#ifndef DG_STATEMENTS_H
#define DG_STATEMENTS_H

#include "lib/stringinfo.h"

#include "core/shape/tree.h"

/* DDL as it is being written. Each statement ends its line. */
typedef struct DgScript
{
	StringInfoData sql;
	const char *relation; /* as SQL spells it */
	DgMap types;		  /* those that it creates */
} DgScript;

extern DgScript dg_script(const char *relation);

/* Without the end of its last line. */
extern const char *dg_script_text(DgScript *script);

/* Writes "ALTER TABLE relation " and the rest. */
extern void dg_alter_table(DgScript *script, const char *format, ...) pg_attribute_printf(2, 3);

/* The contract's top-level columns, as a table would have them. */
extern DgNodes dg_table_columns(const DgShape *shape);

/* The type, with any collation. */
extern const char *dg_column_type_sql(const DgNode *node);
extern const char *dg_bare_type_sql(const DgNode *node);

/* " DEFAULT (...)", " GENERATED ..." or "". Writes the sequence that a default needs. */
extern const char *dg_value_source_sql(DgScript *script, const DgColumn *column);

extern const char *dg_constraint_sql(const DgConstraint *constraint);

/* A materialized view can have a unique key only as an index. */
extern void dg_write_unique_index(DgScript *script, const DgConstraint *key);
extern void dg_write_row_security(DgScript *script, DgRowSecurity security);

/* Writes nothing for a view's query or a partition key, which only CREATE can give. */
extern void dg_write_object(DgScript *script, const DgObject *object);

/* index is the name of a unique index on the identity's columns. With NULL, one is created. */
extern void dg_write_replica_identity(DgScript *script, const DgObject *identity,
									  const char *index);

/* A template for dg_object_fill, with the properties spelled as SQL. */
extern const char *dg_object_sql(const char *template, const DgObject *object);

/* The first of the shape's objects of that kind, or NULL. */
extern const DgObject *dg_shape_object(const DgShape *shape, DgObjectKind kind);

#endif
