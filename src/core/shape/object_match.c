/* Objects, matched by meaning, and the columns that they are on. */
#include "core/shape/object_match.h"

DgStrings
dg_object_columns(const DgObject *object)
{
	DgStrings columns = {0};

	for (DgProperty property = 0; property < DG_PROPERTY_COUNT; property++)
	{
		DgStrings values = object->values[property];

		if (dg_properties[property].content == DG_COLUMN_CONTENT)
			columns = dg_strings_union(columns, values);
		if (dg_properties[property].content == DG_EXPRESSION_CONTENT)
			for (int i = 0; i < values.count; i++)
				columns = dg_strings_union(columns, dg_expression_columns(values.items[i]));
	}
	return columns;
}

DgObject
dg_object_renamed(const DgObject *object, DgStrings from, DgStrings to)
{
	DgObject renamed = *object;

	for (DgProperty property = 0; from.count > 0 && property < DG_PROPERTY_COUNT; property++)
	{
		DgStrings values = object->values[property];

		if (dg_properties[property].content == DG_COLUMN_CONTENT)
			renamed.values[property] = dg_strings_replaced(values, from, to);
		if (dg_properties[property].content != DG_EXPRESSION_CONTENT)
			continue;
		renamed.values[property] = (DgStrings){0};
		for (int i = 0; i < values.count; i++)
			dg_object_add(&renamed, property, dg_expression_rename(values.items[i], from, to));
	}
	return renamed;
}

/* With no scope, only the same words are the same. */
static bool
same_value(DgScope *scope, DgContent content, const char *a, const char *b)
{
	if (dg_same(a, b))
		return true;
	if (scope == NULL || (content != DG_EXPRESSION_CONTENT && content != DG_QUERY_CONTENT))
		return false;
	if (dg_is_unreadable(a) || dg_is_unreadable(b))
		return true;
	return content == DG_QUERY_CONTENT ? dg_same_query(a, b) : dg_same_expression(scope, a, b);
}

static bool
contains_all(DgScope *scope, DgContent content, DgStrings whole, DgStrings part)
{
	for (int i = 0; i < part.count; i++)
	{
		int at = 0;

		while (at < whole.count && !same_value(scope, content, whole.items[at], part.items[i]))
			at++;
		if (at == whole.count)
			return false;
	}
	return true;
}

static bool
has_property_of(DgScope *scope, const DgObject *wanted, const DgObject *found, DgProperty property)
{
	const DgPropertyRow *row = &dg_properties[property];
	DgStrings a = wanted->values[property];
	DgStrings b = found->values[property];

	if (property == DG_P_NULLS_NOT_DISTINCT)
		return b.count >= a.count;

	/* The order of its keys does not change what a unique index guarantees. */
	if (row->arity == DG_SET || (wanted->kind == DG_UNIQUE_INDEX && property == DG_P_KEYS))
		return contains_all(scope, row->content, a, b) && contains_all(scope, row->content, b, a);
	for (int i = 0; a.count == b.count && i < a.count; i++)
		if (!same_value(scope, row->content, a.items[i], b.items[i]))
			return false;
	return a.count == b.count;
}

DgStrings
dg_object_differences(DgScope *scope, const DgObject *wanted, const DgObject *found)
{
	DgStrings keys = {0};

	for (DgProperty property = 0; property < DG_PROPERTY_COUNT; property++)
		if ((dg_object_kinds[wanted->kind].compared & DG_PROPERTY_BIT(property)) &&
			!has_property_of(scope, wanted, found, property))
			DG_APPEND(keys, dg_properties[property].key);
	return keys;
}

static const DgObject *
first_with(DgScope *scope, DgObjects objects, const DgObject *wanted, DgProperties properties)
{
	dg_checkpoint();
	for (int i = 0; i < objects.count; i++)
	{
		bool agrees = objects.items[i].kind == wanted->kind;

		for (DgProperty property = 0; agrees && properties >> property != 0; property++)
			if (properties & DG_PROPERTY_BIT(property))
				agrees = has_property_of(scope, wanted, &objects.items[i], property);
		if (agrees)
			return &objects.items[i];
	}
	return NULL;
}

/* Analysis is left for the objects that are not spelled alike. */
static const DgObject *
find(DgScope *scope, DgObjects objects, const DgObject *wanted, DgProperties properties)
{
	const DgObject *found = first_with(NULL, objects, wanted, properties);

	return found ? found : first_with(scope, objects, wanted, properties);
}

const DgObject *
dg_object_find(DgScope *scope, DgObjects objects, const DgObject *wanted)
{
	return find(scope, objects, wanted, dg_object_kinds[wanted->kind].compared);
}

const DgObject *
dg_object_find_changed(DgScope *scope, DgObjects objects, const DgObject *wanted)
{
	return find(scope, objects, wanted, dg_object_kinds[wanted->kind].identifying);
}
