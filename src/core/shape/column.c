/* What a shape says of where a column's values come from. */
#include "core/shape/column.h"

#include <string.h>

#include "core/shape/expression.h"

/* A view's columns and a composite type's fields say nothing of defaults, nor of the rest. */
static bool
states_values(const DgShape *shape, const DgColumn *column)
{
	return shape->is_complete && column->has_default != DG_UNSTATED;
}

DgIdentity
dg_identity_of(const DgShape *shape, const DgColumn *column)
{
	if (column->identity == DG_IDENTITY_UNSTATED && states_values(shape, column))
		return DG_NO_IDENTITY;
	return column->identity;
}

bool
dg_states_generated(const DgShape *shape, const DgColumn *column)
{
	return column->generated != NULL || column->is_not_generated || states_values(shape, column);
}

bool
dg_states_domain_default(const DgShape *shape, const DgColumn *column)
{
	return column->domain_default != NULL || states_values(shape, column);
}

bool
dg_states_collation(const DgShape *shape, const DgColumn *column)
{
	return column->collation != NULL || column->has_default_collation || shape->is_complete;
}

/* The server keeps DEFAULT NULL, as NULL::type, where it overrides a domain's or needs a cast. */
static bool
is_null(const char *expression)
{
	const char *start = expression + strspn(expression, "(");

	return strncmp(start, "NULL", strlen("NULL")) == 0 && strchr(":)", start[strlen("NULL")]);
}

bool
dg_fills_itself(const DgColumn *column)
{
	if (column->identity > DG_NO_IDENTITY || column->generated != NULL)
		return true;
	if (column->has_default == DG_YES)
		return column->default_expression == NULL || !is_null(column->default_expression);
	return column->domain_default != NULL && !is_null(column->domain_default);
}

bool
dg_needs_value(const DgColumn *column)
{
	return column->not_null == DG_YES && column->has_default != DG_UNSTATED &&
		   !dg_fills_itself(column);
}

bool
dg_demands_value(const DgShape *shape, const DgColumn *column)
{
	DgStrings inputs;

	if (column->generated == NULL || column->not_null != DG_YES)
		return dg_needs_value(column);
	inputs = dg_expression_columns(column->generated);
	for (int i = 0; i < inputs.count; i++)
	{
		const DgColumn *input = dg_shape_column(shape, inputs.items[i]);

		if (input != NULL && input->not_null == DG_NO)
			return dg_expression_is_strict(dg_scope(shape, NULL), column->generated);
	}
	return false;
}

bool
dg_has_details(const DgColumn *column)
{
	return column->identity != DG_IDENTITY_UNSTATED || column->generated != NULL ||
		   column->is_not_generated || column->collation != NULL || column->has_default_collation ||
		   column->domain_default != NULL || column->domain_checks.count > 0 ||
		   column->orders_labels || column->omits_fields;
}

DgColumn
dg_without_details(DgColumn column)
{
	DgColumns fields = column.fields;

	dg_checkpoint();
	column.identity = DG_IDENTITY_UNSTATED;
	column.generated = column.collation = column.domain_default = NULL;
	column.is_not_generated = column.has_default_collation = false;
	column.is_virtual = column.orders_labels = false;
	column.domain_checks = (DgStrings){0};
	column.fields = (DgColumns){0};
	for (int i = 0; i < fields.count; i++)
		DG_APPEND(column.fields, dg_without_details(fields.items[i]));
	return column;
}

DgStrings
dg_labels_in_order(DgStrings labels, DgStrings order)
{
	DgStrings shared = dg_strings_without(order, dg_strings_without(order, labels));
	DgStrings sorted = {0};
	int next = 0;

	for (int i = 0; i < labels.count; i++)
	{
		bool is_shared = next < shared.count && dg_strings_contain(shared, labels.items[i]);
		const char *label = is_shared ? shared.items[next++] : labels.items[i];

		DG_APPEND(sorted, label);
	}
	return sorted;
}
