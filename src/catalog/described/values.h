/* The fields of a description's line, as the values of a catalog's columns. */
#ifndef DG_DESCRIBED_VALUES_H
#define DG_DESCRIBED_VALUES_H

#include "catalog/pg_attribute.h"
#include "fmgr.h"

#include "core/support/text.h"

typedef struct DgInput
{
	Form_pg_attribute column;
	FmgrInfo function;
	Oid parameter;
} DgInput;

extern DgInput dg_input_for(Form_pg_attribute column);

/* The row holds the values of the line's earlier fields by column, with 0 for a null. */
extern Datum dg_described_value(DgInput *input, const char *text, const Datum *row);

/* The elements of a text[] literal. */
extern DgStrings dg_described_strings(const char *text);

#endif
