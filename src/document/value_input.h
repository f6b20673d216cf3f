/* Finds the server's input function for a contract's column, unless it could run a user's code. */
#ifndef DG_VALUE_INPUT_H
#define DG_VALUE_INPUT_H

#include "core/shape/shape.h"

typedef struct DgValueInput DgValueInput;

/* NULL if any value would load, or if the column's type cannot be checked. */
extern DgValueInput *dg_value_input(const DgColumn *column, bool is_from_json);

/* Raises an error of class 22 if the text would not load. The error may quote it. */
extern void dg_load_value(DgValueInput *input, const char *spelling);

#endif
