/* The kinds of object and their properties. */
#include "core/shape/object.h"

#include <stdlib.h>
#include <string.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define PRIVILEGES                                                                                 \
	WORDS("select", "insert", "update", "delete", "truncate", "references", "trigger", "execute")
#define OPERATIONS WORDS("insert", "update", "delete", "truncate")

#define P(name) DG_PROPERTY_BIT(DG_P_##name)
#define DEFERRAL (P(DEFERRABLE) | P(INITIALLY_DEFERRED))
#define INDEX_DEFINITION (P(KEYS) | P(KEY_OPTIONS) | P(METHOD) | P(COLUMNS) | P(PREDICATE))
#define PRIVILEGE_HELD (P(ROLE) | P(PRIVILEGE) | P(COLUMNS) | P(GRANT_OPTION))

static const char *const group_names[DG_GROUP_COUNT] = {"indexes", "triggers",	  "policies",
														"grants",  "replication", "definition"};

const DgPropertyRow dg_properties[] = {
	[DG_P_NAME] = {"name", .content = DG_NAME_CONTENT},
	[DG_P_KEYS] = {"keys", .content = DG_EXPRESSION_CONTENT, .arity = DG_LIST},
	[DG_P_KEY_OPTIONS] = {"key_options", .content = DG_SQL_CONTENT, .arity = DG_LIST},
	[DG_P_OPERATORS] = {"operators", .content = DG_SQL_CONTENT, .arity = DG_LIST},
	[DG_P_METHOD] = {"method", .content = DG_NAME_CONTENT},
	[DG_P_COLUMNS] = {"columns", .content = DG_COLUMN_CONTENT, .arity = DG_SET},
	[DG_P_PREDICATE] = {"where", .content = DG_EXPRESSION_CONTENT},
	[DG_P_NULLS_NOT_DISTINCT] = {"nulls_not_distinct", .content = DG_FLAG_CONTENT},
	[DG_P_DEFERRABLE] = {"deferrable", .content = DG_FLAG_CONTENT},
	[DG_P_INITIALLY_DEFERRED] = {"initially_deferred", .content = DG_FLAG_CONTENT},
	[DG_P_TIMING] = {"timing", .content = DG_WORD_CONTENT,
					 .choices = WORDS("before", "after", "instead of")},
	[DG_P_EVENTS] = {"events", .content = DG_WORD_CONTENT, .arity = DG_SET, .choices = OPERATIONS},
	[DG_P_FOR_EACH_ROW] = {"for_each_row", .content = DG_FLAG_CONTENT},
	[DG_P_FUNCTION] = {"function", .content = DG_SQL_CONTENT},
	[DG_P_ARGUMENTS] = {"arguments", .content = DG_LITERAL_CONTENT, .arity = DG_LIST},
	[DG_P_OLD_TABLE] = {"old_table", .content = DG_NAME_CONTENT},
	[DG_P_NEW_TABLE] = {"new_table", .content = DG_NAME_CONTENT},
	[DG_P_CONSTRAINT] = {"constraint", .content = DG_FLAG_CONTENT},
	[DG_P_FROM] = {"from", .content = DG_SQL_CONTENT},
	[DG_P_FIRING] = {"firing", .content = DG_WORD_CONTENT,
					 .choices = WORDS("disabled", "replica", "always")},
	[DG_P_COMMAND] = {"command", .content = DG_WORD_CONTENT,
					  .choices = WORDS("select", "insert", "update", "delete")},
	[DG_P_RESTRICTIVE] = {"restrictive", .content = DG_FLAG_CONTENT},
	[DG_P_ROLES] = {"roles", .content = DG_NAME_CONTENT, .arity = DG_SET},
	[DG_P_USING] = {"using", .content = DG_EXPRESSION_CONTENT},
	[DG_P_WITH_CHECK] = {"with_check", .content = DG_EXPRESSION_CONTENT},
	[DG_P_ROLE] = {"role", .content = DG_NAME_CONTENT},
	[DG_P_PRIVILEGE] = {"privilege", .content = DG_WORD_CONTENT, .choices = PRIVILEGES},
	[DG_P_GRANT_OPTION] = {"grant_option", .content = DG_FLAG_CONTENT},
	[DG_P_REVOKED] = {"revoked", .content = DG_WORD_CONTENT, .arity = DG_SET,
					  .choices = PRIVILEGES},
	[DG_P_IDENTITY] = {"identity", .content = DG_WORD_CONTENT,
					   .choices = WORDS("default", "full", "nothing", "index")},
	[DG_P_PUBLISH] = {"publish", .content = DG_WORD_CONTENT, .arity = DG_SET,
					  .choices = OPERATIONS},
	[DG_P_INDIRECT] = {"indirect", .content = DG_FLAG_CONTENT},
	[DG_P_QUERY] = {"query", .content = DG_QUERY_CONTENT},
	[DG_P_OPTIONS] = {"options", .content = DG_WORD_CONTENT, .arity = DG_SET,
					  .choices = WORDS("security_barrier", "security_invoker", "check_option=local",
									   "check_option=cascaded")},
	[DG_P_STRATEGY] = {"strategy", .content = DG_WORD_CONTENT,
					   .choices = WORDS("range", "list", "hash")},
	[DG_P_LANGUAGE] = {"language", DG_NAME_CONTENT},
	[DG_P_LIBRARY] = {"library", DG_LITERAL_CONTENT},
	[DG_P_BODY] = {"body", DG_LITERAL_CONTENT},
	[DG_P_STATEMENTS] = {"statements", DG_QUERY_CONTENT, DG_LIST},
};

const DgKindRow dg_object_kinds[] = {
	[DG_UNIQUE_INDEX] = {"unique_index", 0, "unique index ({keys})[ where {where}]",
						 .required = P(KEYS), .identifying = P(KEYS) | P(PREDICATE),
						 .compared = P(KEYS) | P(PREDICATE) | P(NULLS_NOT_DISTINCT),
						 .kept = P(KEY_OPTIONS)},
	[DG_EXCLUSION] = {"exclusion", 0, "exclusion ({keys})[ where {where}]",
					  .required = P(KEYS) | P(OPERATORS),
					  .identifying = P(KEYS) | P(OPERATORS) | P(PREDICATE),
					  .compared = P(KEYS) | P(OPERATORS) | P(PREDICATE) | DEFERRAL,
					  .kept = P(KEY_OPTIONS) | P(METHOD)},
	[DG_INDEX] = {"index", DG_INDEXES,
				  "index[ using {method}] ({keys})[ include ({columns})][ where {where}]",
				  .required = P(KEYS), .identifying = INDEX_DEFINITION,
				  .compared = INDEX_DEFINITION},

	/* Triggers fire in the order of their names. */
	[DG_TRIGGER] = {"trigger", DG_TRIGGERS, "trigger {name}",
					.required = P(NAME) | P(TIMING) | P(EVENTS) | P(FUNCTION),
					.identifying = P(NAME),
					.compared = P(NAME) | P(TIMING) | P(EVENTS) | P(COLUMNS) | P(FOR_EACH_ROW) |
								P(PREDICATE) | P(FUNCTION) | P(ARGUMENTS) | P(OLD_TABLE) |
								P(NEW_TABLE) | P(CONSTRAINT) | P(FROM) | DEFERRAL | P(FIRING)},
	[DG_POLICY] = {"policy", DG_POLICIES, "policy {name}", .required = P(NAME) | P(ROLES),
				   .identifying = P(NAME),
				   .compared = P(COMMAND) | P(RESTRICTIVE) | P(ROLES) | P(USING) | P(WITH_CHECK)},
	[DG_OWNER] = {"owner", DG_GRANTS, "the owner", .required = P(ROLE),
				  .compared = P(ROLE) | P(REVOKED)},
	[DG_GRANT] = {"grant", DG_GRANTS,
				  "grant[{grant_option} option for] {privilege}[ ({columns})] to {role}",
				  .required = P(ROLE) | P(PRIVILEGE), .identifying = PRIVILEGE_HELD,
				  .compared = PRIVILEGE_HELD},
	[DG_REPLICA_IDENTITY] = {"replica_identity", DG_REPLICATION, "replica identity",
							 .required = P(IDENTITY), .compared = P(IDENTITY) | P(COLUMNS)},
	[DG_PUBLICATION] = {"publication", DG_REPLICATION, "publication {name}", .required = P(NAME),
						.identifying = P(NAME),
						.compared = P(NAME) | P(PUBLISH) | P(COLUMNS) | P(PREDICATE),
						.kept = P(INDIRECT)},
	[DG_VIEW_QUERY] = {"view", DG_DEFINITION, "the view's definition", .required = P(QUERY),
					   .compared = P(QUERY) | P(OPTIONS)},
	[DG_PARTITION_KEY] = {"partition_key", DG_DEFINITION, "partition key",
						  .required = P(STRATEGY) | P(KEYS),
						  .compared = P(STRATEGY) | P(KEYS) | P(KEY_OPTIONS)},
	[DG_FUNCTION_BODY] = {"function", DG_DEFINITION, "the function's body", .required = P(LANGUAGE),
						  .compared = P(LANGUAGE) | P(LIBRARY) | P(BODY) | P(STATEMENTS)},
};

DgInclude
dg_include_named(DgStrings names)
{
	DgStrings known = dg_include_names(~0U);
	DgInclude include = 0;

	for (int i = 0; i < names.count; i++)
	{
		int position = dg_strings_index(known, names.items[i]);

		if (position < 0)
			dg_fail(DG_INVALID, "\"include\" takes %s, not \"%s\"", dg_strings_join(known, ", "),
					names.items[i]);
		include |= 1U << position;
	}
	return include;
}

DgStrings
dg_include_names(DgInclude include)
{
	DgStrings names = {0};

	for (int i = 0; i < DG_GROUP_COUNT; i++)
		if (include & 1U << i)
			DG_APPEND(names, group_names[i]);
	return names;
}

void
dg_object_add(DgObject *object, DgProperty property, const char *value)
{
	if (value != NULL)
		DG_APPEND(object->values[property], value);
}

void
dg_object_set_flag(DgObject *object, DgProperty property, bool is_set)
{
	dg_object_add(object, property, is_set ? "true" : NULL);
}

const char *
dg_object_value(const DgObject *object, DgProperty property)
{
	return object->values[property].count > 0 ? object->values[property].items[0] : NULL;
}

static void
validate_words(const DgObject *object, DgProperty property)
{
	const DgPropertyRow *row = &dg_properties[property];
	DgStrings choices = {0};
	DgStrings unknown;

	for (const char *const *choice = row->choices; *choice != NULL; choice++)
		DG_APPEND(choices, *choice);
	unknown = dg_strings_without(object->values[property], choices);
	if (unknown.count > 0)
		dg_fail(DG_INVALID, "\"%s\" of an object of kind %s takes %s, not \"%s\"", row->key,
				dg_object_kinds[object->kind].name, dg_strings_join(choices, ", "),
				unknown.items[0]);
}

void
dg_object_validate(const DgObject *object)
{
	const DgKindRow *kind = &dg_object_kinds[object->kind];

	for (DgProperty property = 0; property < DG_PROPERTY_COUNT; property++)
	{
		const char *key = dg_properties[property].key;
		DgProperties bit = DG_PROPERTY_BIT(property);
		int count = object->values[property].count;

		if (count == 0 && (kind->required & bit))
			dg_fail(DG_INVALID, "an object of kind %s needs \"%s\"", kind->name, key);
		if (count == 0)
			continue;
		if (!((kind->identifying | kind->compared | kind->kept) & bit))
			dg_fail(DG_INVALID, "an object of kind %s takes no \"%s\"", kind->name, key);
		if ((bit & (P(KEY_OPTIONS) | P(OPERATORS))) && count != object->values[DG_P_KEYS].count)
			dg_fail(DG_INVALID, "\"%s\" must have one item for each of \"keys\"", key);
		if (dg_properties[property].choices != NULL)
			validate_words(object, property);
	}
}

static DgProperty
property_at(const char *placeholder)
{
	size_t length = strcspn(placeholder + 1, "}");
	DgProperty property = 0;

	while (strlen(dg_properties[property].key) != length ||
		   strncmp(dg_properties[property].key, placeholder + 1, length) != 0)
		property++;
	return property;
}

const char *
dg_object_fill(const char *template, const DgObject *object, DgPropertySpeller *spell)
{
	DgBuffer text = {0};

	for (const char *c = template; *c != '\0'; c++)
	{
		if (*c == '[' && object->values[property_at(strchr(c, '{'))].count == 0)
			c = strchr(c, ']');
		else if (*c == '{')
		{
			DgProperty property = property_at(c);

			if (object->values[property].count > 0 &&
				dg_properties[property].content != DG_FLAG_CONTENT)
				dg_buffer_add(&text, spell(object, property));
			c = strchr(c, '}');
		}
		else if (*c != '[' && *c != ']')
			dg_buffer_append(&text, c, 1);
	}
	return text.data ? text.data : "";
}

/* A key is shown with its options and its operator. */
static const char *
spell_for_people(const DgObject *object, DgProperty property)
{
	DgStrings options = object->values[DG_P_KEY_OPTIONS];
	DgStrings operators = object->values[DG_P_OPERATORS];
	DgStrings keys = {0};

	if (property != DG_P_KEYS)
		return dg_strings_join(object->values[property], ", ");
	for (int i = 0; i < object->values[DG_P_KEYS].count; i++)
	{
		const char *key = object->values[DG_P_KEYS].items[i];

		if (i < options.count && options.items[i][0] != '\0')
			key = dg_format("%s %s", key, options.items[i]);
		DG_APPEND(keys,
				  i < operators.count ? dg_format("%s with %s", key, operators.items[i]) : key);
	}
	return dg_strings_join(keys, ", ");
}

const char *
dg_object_label(const DgObject *object)
{
	return dg_object_fill(dg_object_kinds[object->kind].label, object, spell_for_people);
}

const char *
dg_object_text(const DgObject *object)
{
	const DgKindRow *kind = &dg_object_kinds[object->kind];
	DgProperties shown = kind->compared & ~kind->identifying & ~P(KEY_OPTIONS);
	DgStrings parts = {0};

	for (DgProperty property = 0; property < DG_PROPERTY_COUNT; property++)
	{
		const DgPropertyRow *row = &dg_properties[property];

		if (!(shown & DG_PROPERTY_BIT(property)) || object->values[property].count == 0)
			continue;
		DG_APPEND(parts, row->content == DG_FLAG_CONTENT
							 ? row->key
							 : dg_format("%s: %s", row->key, spell_for_people(object, property)));
	}
	if (parts.count == 0)
		return dg_object_label(object);
	return dg_format("%s (%s)", dg_object_label(object), dg_strings_join(parts, "; "));
}

static int
compare_objects(const void *left, const void *right)
{
	const DgObject *a = left;
	const DgObject *b = right;
	int order = (int) a->kind - (int) b->kind;

	for (int property = 0; order == 0 && property < DG_PROPERTY_COUNT; property++)
		order = dg_strings_compare(a->values[property], b->values[property]);
	return order;
}

DgObjects
dg_objects_sorted(DgObjects objects)
{
	DgObjects distinct = {0};

	if (objects.count < 2)
		return objects;
	qsort(objects.items, (size_t) objects.count, sizeof(DgObject), compare_objects);
	for (int i = 0; i < objects.count; i++)
		if (i == 0 || compare_objects(&objects.items[i - 1], &objects.items[i]) != 0)
			DG_APPEND(distinct, objects.items[i]);
	return distinct;
}
