/* Reads a scalar's text from the front. A dg_take function moves past what it matches. */
#ifndef DG_CURSOR_H
#define DG_CURSOR_H

#include "document/reader.h"

static inline bool
dg_at_end(const DgSpan *text)
{
	return text->start == text->end;
}

static inline bool
dg_take(DgSpan *text, char wanted)
{
	if (dg_at_end(text) || *text->start != wanted)
		return false;
	text->start++;
	return true;
}

/* word is in lower case; the text may be in either. */
static inline bool
dg_take_word(DgSpan *text, const char *word, size_t length)
{
	if (dg_span_length(*text) < length)
		return false;
	for (size_t i = 0; i < length; i++)
	{
		char c = text->start[i];

		if ((dg_is_letter(c) ? (char) (c | 0x20) : c) != word[i])
			return false;
	}
	text->start += length;
	return true;
}

static inline bool
dg_is_word(DgSpan text, const char *word)
{
	return dg_span_length(text) == strlen(word) && dg_take_word(&text, word, strlen(word));
}

static inline size_t
dg_take_digits(DgSpan *text)
{
	const char *start = text->start;

	while (!dg_at_end(text) && dg_is_digit(*text->start))
		text->start++;
	return (size_t) (text->start - start);
}

#endif
