/*
 * Request bodies.
 *
 * libmicrohttpd's own multipart reader does not see a field whose name is not quoted, which is how
 * .NET sends it.
 */
#include "program/service/body.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "program/service/settings.h"

#define MAX_BYTES_IN_MEMORY 65536
#define MAX_PART_HEADER_BYTES 16384
#define DISPOSITION "\r\nContent-Disposition:"
#define BLANK_LINE "\r\n\r\n"

static bool
move_to_file(DgBody *body)
{
	char *path = dg_sprintf("%s/driftguard-body.XXXXXX", dg_settings.temporary_folder);
	int descriptor = mkostemp(path, O_CLOEXEC);

	if (descriptor >= 0)
	{
		unlink(path);
		body->file = dg_allocated(fdopen(descriptor, "w+"));
	}
	free(path);
	return body->file != NULL &&
		   (body->length == 0 || fwrite(body->memory.data, body->length, 1, body->file) == 1);
}

bool
dg_body_append(DgBody *body, const char *bytes, size_t length)
{
	if (body->file == NULL && body->length + length > MAX_BYTES_IN_MEMORY && !move_to_file(body))
		return false;
	body->length += length;
	if (body->file != NULL)
		return fwrite(bytes, length, 1, body->file) == 1;
	dg_bytes_append(&body->memory, bytes, length);
	return true;
}

bool
dg_body_contents(DgBody *body, DgUpload *upload)
{
	void *mapping;

	*upload = (DgUpload){body->length > 0 ? body->memory.data : "", body->length, NULL};
	if (body->file == NULL)
		return true;
	if (fflush(body->file) != 0)
		return false;
	mapping = mmap(NULL, body->length, PROT_READ, MAP_PRIVATE, fileno(body->file), 0);
	if (mapping == MAP_FAILED)
		return false;
	upload->bytes = body->mapping = mapping;
	return true;
}

void
dg_body_free(DgBody *body)
{
	if (body->mapping != NULL)
		munmap(body->mapping, body->length);
	if (body->file != NULL)
		fclose(body->file);
	dg_bytes_free(&body->memory);
	*body = (DgBody){0};
}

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

/* A parameter of the header line that starts here, from malloc, or NULL. */
static char *
parameter_of(const char *at, const char *name)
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
read_if_file_field(const char *start, const char *end, DgUpload *field)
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
	name = disposition != NULL ? parameter_of(disposition + strlen(DISPOSITION), "name") : NULL;
	is_file = name != NULL && strcmp(name, "file") == 0;
	if (is_file)
	{
		free(field->name);
		field->name = parameter_of(disposition + strlen(DISPOSITION), "filename");
		field->bytes = blank + strlen(BLANK_LINE);
		field->length = end - field->bytes;
	}
	free(name);
	free(headers);
	return is_file;
}

/* The delimiter starts with a line end, which the first one may lack. */
static const char *
read_parts(const char *delimiter, DgUpload *upload)
{
	size_t length = strlen(delimiter);
	const char *end = upload->bytes + upload->length;
	const char *at = memmem(upload->bytes, upload->length, delimiter + 2, length - 2);
	int found = 0;

	if (at == NULL)
		return "the multipart body lacks the boundary that Content-Type names";
	for (at += length - 2; end - at < 2 || memcmp(at, "--", 2) != 0;)
	{
		const char *next = memmem(at, end - at, delimiter, length);

		if (next == NULL)
			return "the multipart body ends before its closing boundary";
		found += read_if_file_field(at, next, upload);
		at = next + length;
	}
	if (found > 1)
		return "the multipart body has several fields \"file\": send one file in each request";
	return found == 0 ? "the multipart body has no field \"file\"" : NULL;
}

const char *
dg_find_file_field(const char *content_type, DgUpload *upload)
{
	char *boundary = parameter_of(content_type, "boundary");
	char *delimiter;
	const char *error;

	if (boundary == NULL)
		return "Content-Type names no boundary";
	delimiter = dg_sprintf("\r\n--%s", boundary);
	error = read_parts(delimiter, upload);
	free(delimiter);
	free(boundary);
	return error;
}
