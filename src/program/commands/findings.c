/* Judges findings by --fail-on, and writes them as text, JSON or JUnit XML. */
#include "program/commands/findings.h"

#include <stdlib.h>
#include <string.h>

#include "program/support/command.h"
#include "program/support/terminal.h"

/* Beyond this many findings, the text leaves out those without drift. */
#define LONGEST_FULL_LIST 20

typedef enum Threshold
{
	FAIL_ON_VIOLATION,
	FAIL_ON_WARNING,
	FAIL_ON_BREAKING,
	FAIL_ON_ANY
} Threshold;

typedef struct Outcome
{
	json_object *findings;
	const char *suite;
	Threshold threshold;
	int count;
	int drifted;
	int failed;
} Outcome;

static const char *const threshold_names[] = {"violation", "warning", "breaking", "any", NULL};
static const char *const format_names[] = {"text", "json", "junit", NULL};

void
dg_list_changes(json_object *finding)
{
	static const char *const verdict[] = {"result", "score", "severity", "violated"};
	static const char *const categories[] = {"removed", "changed", "renamed", "added"};
	json_object *report = json_object_object_get(finding, "report");
	json_object *changes = dg_allocated(json_object_new_array());

	for (int i = 0; i < DG_LENGTH_OF(verdict); i++)
		json_object_object_add(finding, verdict[i],
							   json_object_get(json_object_object_get(report, verdict[i])));
	for (int c = 0; c < DG_LENGTH_OF(categories); c++)
	{
		json_object *items = json_object_object_get(report, categories[c]);

		for (size_t i = 0; i < json_object_array_length(items); i++)
		{
			json_object *change = json_object_get(json_object_array_get_idx(items, i));

			json_object_object_del(change, "confidence");
			json_object_object_del(change, "severity");
			json_object_object_add(change, "category", json_object_new_string(categories[c]));
			json_object_array_add(changes, change);
		}
	}
	json_object_object_del(finding, "report");
	json_object_object_add(finding, "changes", changes);
}

json_object *
dg_findings_from_reports(PGresult *result)
{
	json_object *findings = dg_json_rows(result);

	for (size_t i = 0; i < json_object_array_length(findings); i++)
		dg_list_changes(json_object_array_get_idx(findings, i));
	return findings;
}

static int
count_changes(const json_object *finding)
{
	return json_object_array_length(json_object_object_get(finding, "changes"));
}

static const json_object *
change_at(const json_object *finding, int position)
{
	return json_object_array_get_idx(json_object_object_get(finding, "changes"), position);
}

/* Frees the line. */
static void
add_line(json_object *lines, char *line)
{
	json_object_array_add(lines, json_object_new_string(line));
	free(line);
}

/* Appends a line for each test that failed, and returns whether there was one. */
static bool
add_failed_tests(json_object *lines, const json_object *finding)
{
	const json_object *tests = json_object_object_get(finding, "tests");
	const char *error = dg_json_text(finding, "tests_error");
	size_t before = json_object_array_length(lines);

	if (error != NULL)
		add_line(lines, dg_sprintf("! the tests cannot run: %s", error));
	for (size_t i = 0; tests != NULL && i < json_object_array_length(tests); i++)
	{
		const json_object *test = json_object_array_get_idx(tests, i);
		int failures = dg_json_number(test, "failures");

		if (failures > 0)
			add_line(lines, dg_sprintf("! column '%s' fails the test %s: %s failure%s",
									   dg_json_text(test, "path"), dg_json_text(test, "test"),
									   dg_json_text(test, "failures"), failures == 1 ? "" : "s"));
	}
	return json_object_array_length(lines) > before;
}

static bool
has_failed_tests(const json_object *finding)
{
	json_object *lines = dg_allocated(json_object_new_array());
	bool has_any = add_failed_tests(lines, finding);

	json_object_put(lines);
	return has_any;
}

static bool
is_clean(const json_object *finding)
{
	return count_changes(finding) == 0 && !has_failed_tests(finding);
}

static bool
fails(const json_object *finding, Threshold threshold)
{
	const char *result = dg_json_text(finding, "result");

	switch (threshold)
	{
		case FAIL_ON_VIOLATION:
			return dg_json_number(finding, "violated");
		case FAIL_ON_WARNING:
			return strcmp(result, "pass") != 0;
		case FAIL_ON_BREAKING:
			return strcmp(result, "breaking") == 0;
		case FAIL_ON_ANY:
			break;
	}
	return count_changes(finding) > 0;
}

static char *
title_of(const json_object *finding)
{
	const char *file = dg_json_text(finding, "file");
	const char *name = dg_json_text(finding, "name");

	return file != NULL ? dg_sprintf("%s against %s", file, name) : dg_sprintf("%s", name);
}

static char *
verdict_of(const json_object *finding)
{
	const char *event = dg_json_text(finding, "event_id");

	return dg_sprintf(
		"%s, score %d%s%s%s%s", dg_json_text(finding, "result"), dg_json_number(finding, "score"),
		dg_json_number(finding, "violated") ? ", violated" : "", event != NULL ? ", event " : "",
		event != NULL ? event : "", has_failed_tests(finding) ? "; tests failed" : "");
}

static const char *
sign_of(const json_object *change)
{
	static const char *const signs[][2] = {{"added", "+"}, {"removed", "-"}, {"renamed", ">"}};

	for (int i = 0; i < DG_LENGTH_OF(signs); i++)
		if (strcmp(dg_json_text(change, "category"), signs[i][0]) == 0)
			return signs[i][1];
	return "~";
}

/* An array of a line for each change and each failed test. */
static json_object *
lines_of(const json_object *finding)
{
	json_object *lines = dg_allocated(json_object_new_array());

	for (int i = 0; i < count_changes(finding); i++)
	{
		const json_object *change = change_at(finding, i);

		add_line(lines, dg_sprintf("%s %s%s", sign_of(change), dg_json_text(change, "message"),
								   dg_json_number(change, "violates") ? " [violation]" : ""));
	}
	add_failed_tests(lines, finding);
	return lines;
}

static const char *
line_at(const json_object *lines, size_t position)
{
	return json_object_get_string(json_object_array_get_idx(lines, position));
}

static void
write_text_finding(const json_object *finding)
{
	char *title = title_of(finding);
	char *verdict = verdict_of(finding);
	json_object *lines = lines_of(finding);

	if (is_clean(finding))
	{
		dg_print(DG_GREEN, "ok     ");
		dg_print(DG_PLAIN, "%s\n", title);
	}
	else
	{
		bool failed = dg_json_number(finding, "failed");

		dg_print(failed ? DG_RED : DG_YELLOW, "%s", failed ? "FAIL   " : "drift  ");
		dg_print(DG_BOLD, "%s", title);
		dg_print(DG_DIM, " (%s)\n", verdict);
	}
	for (size_t i = 0; i < json_object_array_length(lines); i++)
		dg_print(DG_PLAIN, "       %s\n", line_at(lines, i));
	json_object_put(lines);
	free(title);
	free(verdict);
}

static void
write_text(const Outcome *outcome)
{
	bool is_listed = false;

	for (int i = 0; i < outcome->count; i++)
	{
		const json_object *finding = json_object_array_get_idx(outcome->findings, i);

		if (outcome->count > LONGEST_FULL_LIST && is_clean(finding))
			continue;
		write_text_finding(finding);
		is_listed = true;
	}
	if (is_listed)
		putchar('\n');
	dg_print(outcome->failed > 0 ? DG_RED : DG_GREEN, "%d checked, %d with drift, %d failed\n",
			 outcome->count, outcome->drifted, outcome->failed);
}

static void
write_json(const Outcome *outcome)
{
	json_object *whole = dg_allocated(json_object_new_object());
	int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
	DgBytes text = {0};

	json_object_object_add(whole, "fail_on",
						   json_object_new_string(threshold_names[outcome->threshold]));
	json_object_object_add(whole, "checked", json_object_new_int(outcome->count));
	json_object_object_add(whole, "drifted", json_object_new_int(outcome->drifted));
	json_object_object_add(whole, "failed", json_object_new_int(outcome->failed));
	json_object_object_add(whole, "results", json_object_get(outcome->findings));
	dg_json_append(&text, json_object_to_json_string_ext(whole, style), "");
	puts(text.data);
	dg_bytes_free(&text);
	json_object_put(whole);
}

/* Frees the text. XML has no way to write most control characters, so they get our own escapes. */
static void
write_xml_text(char *text)
{
	char *escaped = dg_escaped(text);

	for (const char *at = escaped; *at != '\0'; at++)
		if (strchr("<>&\"", *at) != NULL)
			printf("&#%d;", *at);
		else
			putchar(*at);
	free(escaped);
	free(text);
}

static void
write_junit_case(const json_object *finding, const char *suite)
{
	bool failed = dg_json_number(finding, "failed");
	json_object *lines;

	printf("    <testcase classname=\"driftguard.%s\" name=\"", suite);
	write_xml_text(title_of(finding));
	if (is_clean(finding))
	{
		puts("\"/>");
		return;
	}
	printf("\">\n      <%s", failed ? "failure type=\"drift\" message=\"" : "system-out");
	if (failed)
		write_xml_text(verdict_of(finding));
	printf("%s>", failed ? "\"" : "");
	lines = lines_of(finding);
	for (size_t i = 0; i < json_object_array_length(lines); i++)
	{
		write_xml_text(dg_sprintf("%s", line_at(lines, i)));
		putchar('\n');
	}
	json_object_put(lines);
	printf("</%s>\n    </testcase>\n", failed ? "failure" : "system-out");
}

static void
write_junit(const Outcome *outcome)
{
	printf("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
		   "  <testsuite name=\"driftguard %s\" tests=\"%d\" failures=\"%d\" errors=\"0\">\n",
		   outcome->suite, outcome->count, outcome->failed);
	for (int i = 0; i < outcome->count; i++)
		write_junit_case(json_object_array_get_idx(outcome->findings, i), outcome->suite);
	puts("  </testsuite>\n</testsuites>");
}

static int
choice_or_first(const char *option, const char *value, const char *const *choices)
{
	return value != NULL ? dg_option_choice(option, value, choices) : 0;
}

void
dg_check_finding_options(DgFindingOptions options)
{
	(void) choice_or_first("--fail-on", options.fail_on, threshold_names);
	(void) choice_or_first("--format", options.format, format_names);
}

int
dg_write_findings(json_object *findings, const char *suite, DgFindingOptions options)
{
	static void (*const writers[])(const Outcome *) = {write_text, write_json, write_junit};
	Outcome outcome = {
		.findings = findings,
		.suite = suite,
		.threshold = choice_or_first("--fail-on", options.fail_on, threshold_names),
		.count = json_object_array_length(findings),
	};

	for (int i = 0; i < outcome.count; i++)
	{
		json_object *finding = json_object_array_get_idx(findings, i);
		bool failed = fails(finding, outcome.threshold) || has_failed_tests(finding);

		json_object_object_add(finding, "failed", json_object_new_boolean(failed));
		outcome.drifted += count_changes(finding) > 0;
		outcome.failed += failed;
	}
	dg_progress_end();
	writers[choice_or_first("--format", options.format, format_names)](&outcome);
	json_object_put(findings);
	return outcome.failed > 0 ? DG_EXIT_DRIFT : DG_EXIT_OK;
}
