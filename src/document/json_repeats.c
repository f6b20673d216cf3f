/*
 * Recognises a line of JSON Lines that differs from an earlier one only in its scalars.
 *
 * Nothing here knows JSON's grammar. The text between the scalars of the lines that the server's
 * parser has accepted is kept in a tree. A line with the same text there is as valid as they were,
 * and has the same paths, so only its scalars go through the lexer.
 */
#include "postgres.h"

#include "document/json_repeats.h"

#define MAX_STEPS 4096
#define MAX_BRANCHES 8

/* A miss wastes less time than a repeat saves. Past this many more misses, the search ends. */
#define SPARE_MISSES 1000

typedef struct Step
{
	DgSpan text;	  /* keys, punctuation and white space */
	DgPathNode *node; /* of the scalar after the text, or NULL if the line ends there */
	struct Step *next;
	struct Step *alternative;
} Step;

struct DgJsonRepeats
{
	Step *first;
	int64 spare_misses;

	/* Where the line that is being parsed goes on, in the text and the tree. NULL if it is let go.
	 */
	const char *learnt_to;
	Step **link;

	int step_count;
	Step steps[MAX_STEPS];
};

DgJsonRepeats *
dg_json_repeats_create(void)
{
	DgJsonRepeats *repeats = palloc(sizeof(DgJsonRepeats));

	memset(repeats, 0, offsetof(DgJsonRepeats, steps));
	repeats->spare_misses = SPARE_MISSES;
	return repeats;
}

static inline bool
starts_with(DgSpan text, DgSpan prefix)
{
	return dg_span_length(text) >= dg_span_length(prefix) &&
		   memcmp(text.start, prefix.start, dg_span_length(prefix)) == 0;
}

static inline bool
is_scalar(JsonTokenType type)
{
	return type == JSON_TOKEN_STRING || type == JSON_TOKEN_NUMBER || type == JSON_TOKEN_TRUE ||
		   type == JSON_TOKEN_FALSE || type == JSON_TOKEN_NULL;
}

/* The lexer goes on from the end of its last token. */
static inline bool
lex_scalar_at(JsonLexContext *lexer, const char *start)
{
	lexer->token_terminator = (char *) start;
	return json_lex(lexer) == JSON_SUCCESS && is_scalar(lexer->token_type);
}

const char *
dg_json_repeats_follow(DgJsonRepeats *repeats, DgSpan rest, JsonLexContext *lexer,
					   DgScalarVisitor *visit, void *state)
{
	const Step *step = repeats->first;

	repeats->link = NULL;
	if (repeats->spare_misses == 0 || *rest.start != '{')
		return NULL;
	repeats->learnt_to = rest.start;
	while (step != NULL)
	{
		bool fits = starts_with(rest, step->text);

		if (fits && step->node == NULL)
		{
			repeats->spare_misses++;
			return rest.start + dg_span_length(step->text);
		}
		if (fits && lex_scalar_at(lexer, rest.start + dg_span_length(step->text)))
		{
			visit(state, step->node);
			rest.start = lexer->token_terminator;
			step = step->next;
		}
		else
			step = step->alternative;
	}
	repeats->spare_misses--;
	repeats->link = &repeats->first;
	return NULL;
}

void
dg_json_repeats_learn(DgJsonRepeats *repeats, DgPathNode *node, DgSpan token)
{
	DgSpan text = {repeats->learnt_to, token.start};
	Step **link = repeats->link;

	repeats->link = NULL;
	for (int i = 0; link != NULL && i < MAX_BRANCHES; i++, link = &(*link)->alternative)
	{
		if (*link == NULL && repeats->step_count == MAX_STEPS)
			return;
		if (*link == NULL)
		{
			*link = &repeats->steps[repeats->step_count++];
			**link = (Step){.text = text, .node = node};
		}
		if (dg_span_length((*link)->text) == dg_span_length(text) &&
			starts_with((*link)->text, text))
		{
			repeats->link = &(*link)->next;
			repeats->learnt_to = token.end;
			return;
		}
	}
}
