/* Reading and writing whole files. */
#include "program/support/file.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "program/support/terminal.h"

#define UTF8_MARK "\xef\xbb\xbf"

static bool
is_standard_stream(const char *path)
{
	return strcmp(path, "-") == 0;
}

/* Returns an errno value. */
static int
read_stream(FILE *stream, size_t limit, DgBytes *contents)
{
	char block[BUFSIZ];
	struct stat status;
	size_t total = 0;
	size_t length;

	if (fstat(fileno(stream), &status) == 0 && (size_t) status.st_size > limit)
		return EFBIG;
	do
	{
		length = fread(block, 1, sizeof(block), stream);
		if (ferror(stream))
			return errno;
		total += length;
		if (total > limit)
			return EFBIG;
		dg_bytes_append(contents, block, length);
	} while (length == sizeof(block));
	return 0;
}

bool
dg_try_read_file(const char *path, size_t limit, DgBytes *contents)
{
	FILE *stream = is_standard_stream(path) ? stdin : fopen(path, "rbe");
	int error;

	if (stream == NULL)
		return false;
	error = read_stream(stream, limit, contents);
	if (stream != stdin)
		fclose(stream);
	errno = error;
	return error == 0;
}

DgBytes
dg_read_file(const char *path)
{
	DgBytes contents = {0};

	if (dg_try_read_file(path, (size_t) DG_LARGEST_FILE_MB * 1024 * 1024, &contents))
		return contents;
	if (errno == EFBIG)
		dg_fatal("%s is larger than %d MB", path, DG_LARGEST_FILE_MB);
	dg_fatal("cannot read %s: %s", path, strerror(errno));
}

static void
convert_to_utf8(const char *path, const char *encoding, DgBytes *text)
{
	iconv_t converter = iconv_open("UTF-8", encoding);
	DgBytes converted = {.capacity = 2 * text->length + 1};
	char *input = text->data;
	char *output = converted.data = dg_allocated(calloc(converted.capacity, 1));
	size_t room = converted.capacity - 1;

	if (converter == (iconv_t) -1)
		dg_fatal("cannot read %s as %s: %s", path, encoding, strerror(errno));
	if (iconv(converter, &input, &text->length, &output, &room) == (size_t) -1)
	{
		int line = 1;

		while (output > converted.data)
			line += *--output == '\n';
		dg_fatal("%s: line %d is not valid %s; save the file as UTF-8", path, line, encoding);
	}
	iconv_close(converter);
	converted.length = output - converted.data;
	dg_bytes_free(text);
	*text = converted;
}

static bool
starts_with(const DgBytes *text, const char *mark)
{
	return text->length >= strlen(mark) && memcmp(text->data, mark, strlen(mark)) == 0;
}

DgBytes
dg_as_text(const char *path, DgBytes text)
{
	bool is_utf16 = starts_with(&text, "\xff\xfe") || starts_with(&text, "\xfe\xff");

	convert_to_utf8(path, is_utf16 ? "UTF-16" : "UTF-8", &text);
	if (starts_with(&text, UTF8_MARK))
	{
		text.length -= strlen(UTF8_MARK);
		memmove(text.data, text.data + strlen(UTF8_MARK), text.length + 1);
	}

	/* libpq would silently stop at it. */
	if (text.length > 0 && memchr(text.data, '\0', text.length) != NULL)
		dg_fatal("%s is not a text file: it holds a zero byte", path);
	return text;
}

DgBytes
dg_read_text_file(const char *path)
{
	return dg_as_text(path, dg_read_file(path));
}

void
dg_write_file(const char *path, const char *bytes, size_t length)
{
	FILE *stream = is_standard_stream(path) ? stdout : fopen(path, "wbe");

	dg_progress_end();
	if (stream == NULL || fwrite(bytes, 1, length, stream) != length ||
		(stream == stdout ? fflush(stream) : fclose(stream)) != 0)
		dg_fatal("cannot write %s: %s", is_standard_stream(path) ? "the output" : path,
				 strerror(errno));
}
