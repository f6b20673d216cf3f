/*
 * Multipart bodies.
 *
 * libmicrohttpd's own multipart reader does not see a field whose name is not quoted, which is how
 * .NET sends it.
 */
#include "program/service/multipart.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "program/support/bytes.h"

#define MAX_PART_HEADER_BYTES 16384
#define DISPOSITION "\r\nContent-Disposition:"
#define CONTENT_TYPE "\r\nContent-Type:"
#define BLANK_LINE "\r\n\r\n"

/* Reads a token or a quoted string, and returns what follows it. */
static const char *
read_value(const char *at, DgBytes *value)
{
	if (*at != '"')
	{
		dg_bytes_append(value, at, strcspn(at, "; \t\r"));
		return at + value->length;
	}
	dg_bytes_puts(value, "");
	for (at++; *at != '\0' && *at != '"'; at++)
	{
		at += at[0] == '\\' && at[1] == '"';
		dg_bytes_append(value, at, 1);
	}
	return at;
}

char *
dg_header_parameter(const char *at, const char *name)
{
	while (*(at += strcspn(at, ";\r")) == ';')
	{
		const char *start = at + 1 + strspn(at + 1, " \t");
		DgBytes value = {0};

		at = start + strcspn(start, "=;\r");
		if (*at != '=')
			continue;
		if ((size_t) (at - start) == strlen(name) && strncasecmp(start, name, strlen(name)) == 0)
		{
			read_value(at + 1, &value);
			return value.data;
		}
		at = read_value(at + 1, &value);
		dg_bytes_free(&value);
	}
	return NULL;
}

/* The part runs from the end of one boundary to the start of the next. */
static bool
read_if_file_field(const char *start, const char *end, DgField *field)
{
	const char *blank = memmem(start, end - start, BLANK_LINE, strlen(BLANK_LINE));
	char *headers;
	const char *disposition;
	char *name;
	bool is_file;

	if (blank == NULL || blank - start > MAX_PART_HEADER_BYTES)
		return false;
	headers = dg_allocated(strndup(start, blank - start));
	disposition = strcasestr(headers, DISPOSITION);
	name =
		disposition != NULL ? dg_header_parameter(disposition + strlen(DISPOSITION), "name") : NULL;
	is_file = name != NULL && strcmp(name, "file") == 0;
	if (is_file)
	{
		const char *type = strcasestr(headers, CONTENT_TYPE);
		char *charset =
			type != NULL ? dg_header_parameter(type + strlen(CONTENT_TYPE), "charset") : NULL;

		if (charset != NULL)
		{
			free(field->charset);
			field->charset = charset;
		}
		free(field->filename);
		field->filename = dg_header_parameter(disposition + strlen(DISPOSITION), "filename");
		field->bytes = blank + strlen(BLANK_LINE);
		field->length = end - field->bytes;
	}
	free(name);
	free(headers);
	return is_file;
}

/* The delimiter starts with a line end, which the first one may lack. */
static const char *
read_parts(const char *delimiter, DgField *field)
{
	size_t length = strlen(delimiter);
	const char *end = field->bytes + field->length;
	const char *at = memmem(field->bytes, field->length, delimiter + 2, length - 2);
	int found = 0;

	if (at == NULL)
		return "the multipart body lacks the boundary that Content-Type names";
	for (at += length - 2; end - at < 2 || memcmp(at, "--", 2) != 0;)
	{
		const char *next = memmem(at, end - at, delimiter, length);

		if (next == NULL)
			return "the multipart body ends before its closing boundary";
		found += read_if_file_field(at, next, field);
		at = next + length;
	}
	if (found > 1)
		return "the multipart body has several fields \"file\": send one file in each request";
	return found == 0 ? "the multipart body has no field \"file\"" : NULL;
}

const char *
dg_find_file_field(const char *content_type, DgField *field)
{
	char *boundary = dg_header_parameter(content_type, "boundary");
	char *delimiter;
	const char *error;

	if (boundary == NULL)
		return "Content-Type names no boundary";
	delimiter = dg_sprintf("\r\n--%s", boundary);
	error = read_parts(delimiter, field);
	free(delimiter);
	free(boundary);
	return error;
}
