/*
 * Slack messages.
 *
 * Partners choose the names of files and columns, so every block is plain text, and the characters
 * that make a mention or a link are escaped.
 */
#include "program/service/slack.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Slack counts characters, so counting bytes stays within its limits. */
#define HEADER_BYTES 150
#define LINE_BYTES 280
#define SHOWN_CHANGES 10 /* lines that fit a section's 3,000 characters */
#define ELLIPSIS "..."

static bool
is(const json_object *message, const char *key, const char *value)
{
	const char *text = dg_json_text(message, key);

	return text != NULL && strcmp(text, value) == 0;
}

/* Cuts between characters, and never inside an escape. */
static void
append_escaped(DgBytes *buffer, const char *text, size_t limit)
{
	size_t end = buffer->length + limit - strlen(ELLIPSIS);

	dg_bytes_puts(buffer, "");
	while (*text != '\0')
	{
		const char *escape = *text == '&'				   ? "&amp;"
							 : *text == '<'				   ? "&lt;"
							 : *text == '>'				   ? "&gt;"
							 : (unsigned char) *text < ' ' ? " "
														   : NULL;
		size_t length = 1;

		while ((text[length] & 0xc0) == 0x80)
			length++;
		if (buffer->length + (escape != NULL ? strlen(escape) : length) > end)
		{
			dg_bytes_puts(buffer, ELLIPSIS);
			return;
		}
		dg_bytes_append(buffer, escape != NULL ? escape : text,
						escape != NULL ? strlen(escape) : length);
		text += length;
	}
}

/* Frees the buffer. */
static json_object *
plain_text(DgBytes *text)
{
	json_object *object = dg_allocated(json_object_new_object());

	json_object_object_add(object, "type", json_object_new_string("plain_text"));
	json_object_object_add(object, "text", json_object_new_string(text->data));
	json_object_object_add(object, "emoji", json_object_new_boolean(false));
	dg_bytes_free(text);
	return object;
}

static void
add_block(json_object *blocks, const char *type, const char *key, json_object *content)
{
	json_object *block = dg_allocated(json_object_new_object());

	json_object_object_add(block, "type", json_object_new_string(type));
	json_object_object_add(block, key, content);
	json_object_array_add(blocks, block);
}

static char *
title_of(const json_object *message)
{
	const char *contract = dg_json_text(message, "contract");

	if (is(message, "type", "test"))
		return dg_sprintf("A test from driftguard");
	if (is(message, "type", "health"))
		return dg_sprintf("Connection %s: %s", dg_json_text(message, "health"),
						  dg_json_text(message, "connection"));
	if (is(message, "type", "resolved"))
		return dg_sprintf("Drift resolved: %s", contract);
	if (dg_json_number(message, "blocked"))
		return dg_sprintf("DDL refused: %s", contract);
	return dg_sprintf("Schema drift: %s", contract);
}

/* A section takes up to ten. */
static json_object *
fields_of(const json_object *message)
{
	static const struct
	{
		const char *label;
		const char *key;
	} shown[] = {
		{"Contract", "contract"}, {"Severity", "severity"},	   {"Score", "score"},
		{"Event", "event_id"},	  {"Source", "source"},		   {"From", "actor"},
		{"Organisation", "org"},  {"Reviewer", "reviewed_by"}, {"Note", "note"},
		{"Error", "error"},
	};
	json_object *fields = dg_allocated(json_object_new_array());

	for (size_t i = 0; i < sizeof(shown) / sizeof(shown[0]); i++)
	{
		const char *value = dg_json_text(message, shown[i].key);
		DgBytes text = {0};

		/* A connection's severity only chooses its channels. */
		if (value == NULL ||
			(is(message, "type", "health") && strcmp(shown[i].key, "severity") == 0))
			continue;
		dg_bytes_printf(&text, "%s: ", shown[i].label);
		append_escaped(&text, value, LINE_BYTES);
		json_object_array_add(fields, plain_text(&text));
	}
	return fields;
}

static void
add_changes(json_object *blocks, const json_object *message)
{
	const json_object *changes = json_object_object_get(message, "changes");
	int total = dg_json_number(message, "change_count");
	DgBytes text = {0};

	for (int i = 0; i < total && i < SHOWN_CHANGES; i++)
	{
		const json_object *change = json_object_array_get_idx(changes, i);
		const char *users = dg_json_text(change, "used_by");
		char *line = dg_sprintf("%s%s%s", dg_json_text(change, "message"), users ? "; " : "",
								users ? users : "");

		dg_bytes_puts(&text, i > 0 ? "\n• " : "• ");
		append_escaped(&text, line, LINE_BYTES);
		free(line);
	}
	if (total > SHOWN_CHANGES)
		dg_bytes_printf(&text, "\nand %d more", total - SHOWN_CHANGES);
	if (total > 0)
		add_block(blocks, "section", "text", plain_text(&text));
}

/* The one block with markup. Its URL is the operator's, with the names in it percent-encoded. */
static void
add_link(json_object *blocks, const json_object *message)
{
	const char *url = dg_json_text(message, "url");
	json_object *link;
	char *text;

	if (url == NULL)
		return;
	link = dg_allocated(json_object_new_object());
	text = dg_sprintf("<%s|Open in driftguard>", url);
	json_object_object_add(link, "type", json_object_new_string("mrkdwn"));
	json_object_object_add(link, "text", json_object_new_string(text));
	add_block(blocks, "section", "text", link);
	free(text);
}

char *
dg_slack_payload(const json_object *message)
{
	json_object *payload = dg_allocated(json_object_new_object());
	json_object *blocks = dg_allocated(json_object_new_array());
	const char *severity = dg_json_text(message, "severity");
	char *title = title_of(message);
	DgBytes text = {0};
	char *body;

	/* What a notification shows. */
	append_escaped(&text, title, HEADER_BYTES);
	if (is(message, "type", "drift"))
		dg_bytes_printf(&text, " (%s)", severity);
	json_object_object_add(payload, "text", json_object_new_string(text.data));
	json_object_object_add(payload, "mrkdwn", json_object_new_boolean(false));
	json_object_object_add(payload, "unfurl_links", json_object_new_boolean(false));
	json_object_object_add(payload, "unfurl_media", json_object_new_boolean(false));
	dg_bytes_free(&text);

	append_escaped(&text, title, HEADER_BYTES);
	add_block(blocks, "header", "text", plain_text(&text));
	add_block(blocks, "section", "fields", fields_of(message));
	add_changes(blocks, message);
	add_link(blocks, message);
	json_object_object_add(payload, "blocks", blocks);

	body = dg_sprintf("%s", json_object_to_json_string_ext(payload, JSON_C_TO_STRING_PLAIN));
	json_object_put(payload);
	free(title);
	return body;
}
