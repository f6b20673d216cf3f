/*
 * What the readers of all formats have in common.
 *
 * The files that make/unit.mk lists include no server header, so that they also build for unit
 * tests and fuzzers.
 */
#ifndef DG_READER_H
#define DG_READER_H

#include <string.h>

#include "document/outline.h"

/* A stretch of a document. */
typedef struct DgSpan
{
	const char *start;
	const char *end;
} DgSpan;

typedef struct DgDocument
{
	const char *file_start; /* from where lines and offsets are counted */

	/* What is to be read: valid UTF-8 with no byte-order mark and no zero byte; not terminated. */
	const char *start;
	const char *end;
	const char *extension; /* of the file's name, which tells key-value formats apart; or NULL */
	const char *label;	   /* the format, as messages call it */

	/*
	 * X12 alone can be given as the file's own bytes, in an encoding that extends ASCII. decode is
	 * then set, and gives the UTF-8 of a stretch that should be text, or fails.
	 */
	DgSpan (*decode)(const struct DgDocument *document, DgSpan bytes);
	const char *encoding;
	bool has_one_byte_characters;
} DgDocument;

/*
 * Fails with the line and offset of position. Callers keep the error's text, so the reason must
 * quote no value.
 */
extern void dg_malformed(const DgDocument *document, const char *position, const char *reason)
	__attribute__((__noreturn__));

/* The line that position is on, from 1. LF, CRLF and CR each end one. */
extern size_t dg_line_number(const char *start, const char *position);

/* The name's extension in lower case, or "". name may be NULL. */
extern const char *dg_extension(const char *name);

static inline DgSpan
dg_span_of(const char *text)
{
	return (DgSpan){text, text + strlen(text)};
}

static inline size_t
dg_span_length(DgSpan span)
{
	return (size_t) (span.end - span.start);
}

/* Unlike <ctype.h>, these do not follow the locale. */
static inline bool
dg_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool
dg_is_letter(char c)
{
	return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z');
}

static inline bool
dg_is_alphanumeric(char c)
{
	return dg_is_letter(c) || dg_is_digit(c);
}

static inline bool
dg_is_line_end(char c)
{
	return c == '\n' || c == '\r';
}

static inline bool
dg_is_space(char c)
{
	return c == ' ' || c == '\t' || dg_is_line_end(c);
}

static inline const char *
dg_skip_space(const char *at, const char *end)
{
	while (at < end && dg_is_space(*at))
		at++;
	return at;
}

/* Past the line end at "at", if there is one. */
extern const char *dg_skip_line_end(const char *at, const char *end);

extern DgSpan dg_span_trim_slowly(DgSpan span);

/* The span without the white space at its ends, no-break spaces included. */
static inline DgSpan
dg_span_trim(DgSpan span)
{
	/* Most values start and end with a visible ASCII character. */
	if (span.start == span.end ||
		((signed char) *span.start > ' ' && (signed char) span.end[-1] > ' '))
		return span;
	return dg_span_trim_slowly(span);
}

extern bool dg_span_starts_with(DgSpan span, const char *prefix);
extern bool dg_span_equals(DgSpan span, const char *text);

/* The line that starts at "at", without its line end. */
extern DgSpan dg_line_at(const char *at, const char *end);

#endif
