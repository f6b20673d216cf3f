/* Which of the functions of one name a call reaches. */
#ifndef DG_RESOLUTION_H
#define DG_RESOLUTION_H

#include "core/shape/signature.h"

typedef struct DgCall
{
	DgRoutineKind kind;
	DgStrings types;
	DgStrings names;   /* of the last arguments, which are given by name */
	bool passes_array; /* the last argument is marked VARIADIC */
} DgCall;

/* As in "(integer, lang => text)". */
extern const char *dg_call_text(const DgCall *call);

/* The type of each value that a variadic parameter takes. */
extern const char *dg_variadic_element(const DgParameter *parameter);

/* The position of the function that the call reaches, or DG_NO_OVERLOAD, or DG_AMBIGUOUS. */
extern int dg_resolve(const DgCall *call, DgShapes functions);

#endif
