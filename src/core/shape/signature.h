/* What makes a shape a function's: how it is called. The shape's columns are its result. */
#ifndef DG_SIGNATURE_H
#define DG_SIGNATURE_H

#include "core/shape/shape.h"

typedef enum DgRoutineKind
{
	DG_FUNCTION,
	DG_PROCEDURE,
	DG_AGGREGATE /* or a window function. Only an overload can be one */
} DgRoutineKind;

typedef enum DgParameterMode
{
	DG_IN,
	DG_OUT,
	DG_INOUT,
	DG_VARIADIC,
	DG_TABLE_COLUMN
} DgParameterMode;

/* JSON values, indexed by the enums above. */
extern const char *const dg_routine_kind_names[DG_AGGREGATE + 1];
extern const char *const dg_parameter_mode_names[DG_TABLE_COLUMN + 1];

typedef struct DgParameter
{
	const char *name; /* NULL if it has none */
	const char *type;
	DgParameterMode mode;
	bool has_default;
	const char *default_expression; /* not read in the state before a transaction */
	DgStrings labels;				/* of an enum */
} DgParameter;

typedef struct DgParameters
{
	DgParameter *items;
	int count;
} DgParameters;

typedef struct DgShapes
{
	const DgShape **items;
	int count;
} DgShapes;

/* It never changes once it is made, so copies of a shape share it. */
typedef struct DgSignature
{
	DgRoutineKind kind;
	DgParameters parameters;
	const char *returns; /* the declared type. Only the columns are compared */
	bool returns_set;
	DgShapes overloads; /* the other functions of its name and schema, which compete for calls */
} DgSignature;

/* The parameters that a call supplies. CALL supplies those of mode OUT too. */
extern DgParameters dg_signature_inputs(const DgSignature *signature, DgRoutineKind called_as);

/* Are they one function to the server, which tells overloads apart by their input types? */
extern bool dg_signatures_collide(const DgSignature *a, const DgSignature *b);

/* Are they alike in every part, and their overloads too? */
extern bool dg_signatures_equal(const DgSignature *a, const DgSignature *b);

/* As in "function (id integer, variadic tags text[]) returns setof text". */
extern const char *dg_signature_text(const DgSignature *signature);

/* Fails, naming the cause, on a signature that no function could have. */
extern void dg_signature_validate(const DgSignature *signature);

#define DG_NO_OVERLOAD (-1)
#define DG_AMBIGUOUS (-2)

/*
 * Which of count lists of parameter types the server would pick for arguments of the given types,
 * when none is an exact match. The host answers, as it does for expressions.
 */
extern int dg_choose_overload(DgStrings given, const DgStrings *candidates, int count);

#endif
