/*
 * A libFuzzer target for one document reader, which FUZZ_TARGET names.
 *
 * Any input must either fail cleanly, or give a valid shape that shows no drift from itself.
 */
#include <stdlib.h>
#include <string.h>

#include "core/compare/diff.h"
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
shape_of(const DgDocument *document)
{
	DgOutline *outline = dg_outline_create(target_format(), (DgLimits){128, 500});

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
	host_on_failure = &on_failure;
	if (setjmp(on_failure) != 0)
		abort();
	dg_shape_validate(shape);
	if (dg_diff(shape, shape, NULL).count != 0)
		abort();
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* A file's name chooses between the dialects of key-value files. */
	DgDocument document = {(const char *) data, (const char *) data + size,
						   size % 4 == 0 ? "a.properties" : NULL, "document"};
	const DgShape *shape;
	DgOrigin format;

	dg_sniff_format((DgSpan){document.start, document.end}, &format);

	/* Readers never see a zero byte: no encoding lets one through. */
	if (size > 0 && memchr(data, '\0', size) == NULL && (shape = shape_of(&document)) != NULL)
		check_shape(shape);
	host_free_all();
	return 0;
}
