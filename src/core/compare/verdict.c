/* The three readings of a list of changes. */
#include "core/compare/verdict.h"

#include <string.h>

#define WARNING_SCORE 20
#define BREAKING_SCORE 90
#define TOP_SCORE 100

#define SUMMARY_CHANGES 3

DgVerdict
dg_verdict(DgChanges changes)
{
	DgVerdict verdict = {0};
	bool warned = false;

	for (int i = 0; i < changes.count; i++)
	{
		const DgChange *change = &changes.items[i];

		verdict.score += change->points;
		if (verdict.score > TOP_SCORE)
			verdict.score = TOP_SCORE;
		if (change->severity > verdict.severity)
			verdict.severity = change->severity;
		verdict.violated |= change->violates;
		verdict.counts[dg_code_category(change->code)]++;
		warned |= change->is_warning;
	}
	if (warned && verdict.score < WARNING_SCORE)
		verdict.score = WARNING_SCORE;
	verdict.result = verdict.score >= BREAKING_SCORE  ? "breaking"
					 : verdict.score >= WARNING_SCORE ? "warning"
													  : "pass";
	return verdict;
}

/* "column_removed" and "b" give "column removed: b". */
static const char *
phrase(const DgChange *change)
{
	char *words = dg_format("%s", dg_code_name(change->code));

	for (char *c = words; (c = strchr(c, '_')) != NULL;)
		*c = ' ';
	if (change->code == DG_COLUMN_RENAMED)
		return dg_format("%s: %s to %s", words, change->path, change->actual);
	return change->path[0] ? dg_format("%s: %s", words, change->path) : words;
}

const char *
dg_summary(DgChanges changes)
{
	DgStrings phrases = {0};

	if (changes.count == 0)
		return "no drift";
	for (int severity = DG_MAJOR; severity > DG_NONE; severity--)
		for (int i = 0; i < changes.count && phrases.count < SUMMARY_CHANGES; i++)
			if ((int) changes.items[i].severity == severity)
				DG_APPEND(phrases, phrase(&changes.items[i]));
	if (changes.count > phrases.count)
	{
		const char *rest = dg_format("and %d more", changes.count - phrases.count);

		DG_APPEND(phrases, rest);
	}
	return dg_strings_join(phrases, "; ");
}
