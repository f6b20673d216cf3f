/* The server's analysis of an expression, against a shape's columns instead of a relation. */
#ifndef DG_ANALYSIS_H
#define DG_ANALYSIS_H

#include "nodes/pg_list.h"

#include "core/shape/shape.h"

typedef struct DgAnalysis
{
	Node *tree;			  /* its constants are all of built-in types */
	List *column_names;	  /* as String, by the attribute number of the tree's Var */
	List *zoneless_times; /* the timestamptz Const that were written with no time zone */
} DgAnalysis;

/*
 * Raises if the text does not resolve, so call it within dg_try_reading. contract may be NULL. With
 * assigned_to, the value is cast to that column's type.
 */
extern DgAnalysis dg_analyse(const char *text, const DgShape *live, const DgShape *contract,
							 const DgColumn *assigned_to);

/* A type as shapes name it, or InvalidOid. Only a built-in type's modifier is read. */
extern Oid dg_type_spelled(const char *text, int32 *modifier);

/* Is it part of PostgreSQL itself? Objects of every kind share the range of OIDs. */
extern bool dg_is_built_in(Oid object);

/* Do the type's input and output functions run only PostgreSQL's own code? */
extern bool dg_is_plain_type(Oid type);

#endif
