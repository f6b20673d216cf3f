/*
 * The report as JSON.
 *
 * json-c allocates with malloc, which the host does not clean up. So nothing that can fail through
 * the host runs while its tree is being built.
 */
#include "core/compare/report.h"

#include <json_object.h>
#include <stdio.h>

#include "core/compare/verdict.h"

/* False if json-c ran out of memory. Either way value is no longer the caller's. */
static bool
put(json_object *object, const char *key, json_object *value)
{
	if (value != NULL &&
		json_object_object_add_ex(object, key, value, JSON_C_OBJECT_KEY_IS_CONSTANT) == 0)
		return true;
	json_object_put(value);
	return false;
}

static bool
put_text(json_object *object, const char *key, const char *text)
{
	if (text == NULL)
		return json_object_object_add(object, key, NULL) == 0;
	return put(object, key, json_object_new_string(text));
}

static bool
put_confidence(json_object *item, double confidence)
{
	char digits[16];

	(void) snprintf(digits, sizeof(digits), "%.2f", confidence);
	return put(item, "confidence", json_object_new_double_s(confidence, digits));
}

static bool
add_item(json_object *array, const DgChange *change)
{
	json_object *item = json_object_new_object();

	if (item == NULL || json_object_array_add(array, item) != 0)
	{
		json_object_put(item);
		return false;
	}
	return put_text(item, "code", dg_code_name(change->code)) &&
		   put_text(item, "path", change->path) && put_text(item, "expected", change->expected) &&
		   put_text(item, "actual", change->actual) &&
		   put(item, "points", json_object_new_int(change->points)) &&
		   put_text(item, "severity", dg_severity_names[change->severity]) &&
		   put(item, "violates", json_object_new_boolean(change->violates)) &&
		   put_text(item, "message", change->message) &&
		   (change->used_by == NULL || put_text(item, "used_by", change->used_by)) &&
		   (change->code != DG_COLUMN_RENAMED || put_confidence(item, change->confidence));
}

static bool
fill_report(json_object *report, DgChanges changes)
{
	DgVerdict verdict = dg_verdict(changes);
	json_object *arrays[DG_CATEGORY_COUNT];
	bool filled = put(report, "score", json_object_new_int(verdict.score)) &&
				  put_text(report, "result", verdict.result) &&
				  put_text(report, "severity", dg_severity_names[verdict.severity]) &&
				  put(report, "violated", json_object_new_boolean(verdict.violated));

	for (int category = 0; filled && category < DG_CATEGORY_COUNT; category++)
	{
		arrays[category] = json_object_new_array();
		filled = put(report, dg_category_names[category], arrays[category]);
	}
	for (int i = 0; filled && i < changes.count; i++)
		filled = add_item(arrays[dg_code_category(changes.items[i].code)], &changes.items[i]);
	return filled;
}

char *
dg_report(DgChanges changes)
{
	/* Static, so that the next call frees it if the copy below fails. */
	static json_object *report;
	const char *text = NULL;
	size_t length = 0;
	char *copy;

	json_object_put(report);
	report = json_object_new_object();
	if (report != NULL && fill_report(report, changes))
		text = json_object_to_json_string_length(report, JSON_C_TO_STRING_NOSLASHESCAPE, &length);
	copy = text ? dg_copy(text, length) : NULL;
	json_object_put(report);
	report = NULL;
	if (copy == NULL)
		dg_fail(DG_OUT_OF_MEMORY, "out of memory while writing a report");
	return copy;
}
