/*
 * A libFuzzer target for one document reader, which FUZZ_TARGET names. Its input's size
 * chooses the reading.
 *
 * Any input must either fail cleanly, or give a valid shape that shows no drift from itself.
 */
#include <stdlib.h>
#include <string.h>

#include "core/compare/diff.h"
#include "core/compare/learn.h"
#include "document/formats.h"
#include "document/sniff.h"
#include "test_host.h"

#ifndef FUZZ_TARGET
#define FUZZ_TARGET "x12"
#endif

static DgReader *const readers[] = {
	[DG_X12] = dg_read_x12,
	[DG_CSV] = dg_read_csv,
	[DG_KV] = dg_read_kv,
};

static jmp_buf on_failure;

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static DgOrigin
target_format(void)
{
	int format = 0;

	while (!dg_same(dg_origin_names[format], FUZZ_TARGET))
		format++;
	return (DgOrigin) format;
}

/* NULL if the reader refuses the document. */
static const DgShape *
shape_of(const DgDocument *document, const DgFileReading *reading)
{
	DgOutline *outline = dg_outline_create(target_format(), (DgLimits){128, 500}, reading);

	host_on_failure = &on_failure;
	if (setjmp(on_failure) != 0)
	{
		if (host_failure != DG_MALFORMED && host_failure != DG_PAST_LIMIT)
			abort();
		return NULL;
	}
	readers[outline->format](document, outline);
	return dg_outline_shape(outline);
}

static void
check_shape(const DgShape *shape)
{
	DgShape *strict = dg_shape_copy(shape);

	strict->rules.values[DG_STRICT_LAYOUT] = DG_YES;
	host_on_failure = &on_failure;
	if (setjmp(on_failure) != 0)
		abort();
	dg_shape_validate(shape);
	if (dg_diff(strict, shape, NULL).count != 0 ||
		dg_diff(dg_shape_learn(strict, shape), shape, NULL).count != 0)
		abort();
}

static const char *
choose(uint32_t *bits, const char *first, const char *second)
{
	uint32_t choice = *bits % 4;

	*bits /= 4;
	return choice == 0 ? first : choice == 1 ? second : NULL;
}

/* Half of all inputs are read with no setting. */
static DgFileReading
reading_for(uint32_t bits)
{
	static const char *words[] = {"a", "NULL", "server", "server.a"};
	DgStrings some = {words, DG_LENGTH(words)};
	DgFileReading reading = {0};

	if (choose(&bits, "", "") != NULL)
		return reading;
	reading.delimiter = choose(&bits, "~", " ");
	reading.quote = choose(&bits, "'", "");
	reading.escape = choose(&bits, "\\", "\"");
	reading.comment = choose(&bits, "#", ",");
	reading.has_header = (DgTristate) (bits % 3);
	reading.names = reading.has_header == DG_NO && bits & 4 ? some : (DgStrings){0};
	reading.skip_first.is_stated = bits & 8;
	reading.skip_last.is_stated = bits & 16;
	reading.null_values = bits & 32 ? some : (DgStrings){0};
	reading.maps = bits & 64 ? some : (DgStrings){0};
	reading.keep_values = bits & 128;
	reading.allow_empty = bits & 256;
	return reading;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *text = (const char *) data;
	uint32_t bits = (uint32_t) size * 0x9E3779B1 >> 8;
	DgFileReading reading = reading_for(bits / 4);
	DgDocument document = {.file_start = text,
						   .start = text,
						   .end = text + size,
						   .extension = bits % 4 == 0 ? "properties" : NULL,
						   .label = "document",
						   .has_one_byte_characters = bits % 4 == 1};
	const DgShape *shape;
	DgOrigin format;

	dg_sniff_format((DgSpan){document.start, document.end}, &format);
	dg_foreign_format((DgSpan){document.start, document.end});

	/* Only X12 is read before its bytes are known to be text, and so to hold no zero. */
	if (size > 0 && (target_format() == DG_X12 || memchr(data, '\0', size) == NULL) &&
		(shape = shape_of(&document, &reading)) != NULL)
		check_shape(shape);
	host_free_all();
	return 0;
}
