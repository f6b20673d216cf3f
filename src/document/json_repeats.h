/* Recognises a line of JSON Lines that differs from an earlier one only in its scalars. */
#ifndef DG_JSON_REPEATS_H
#define DG_JSON_REPEATS_H

#include "common/jsonapi.h"

#include "document/reader.h"

typedef struct DgJsonRepeats DgJsonRepeats;

/* Called with the lexer at one of node's scalars. */
typedef void DgScalarVisitor(void *state, DgPathNode *node);

/* The document must last as long as the result, which one pfree releases. */
extern DgJsonRepeats *dg_json_repeats_create(void);

/*
 * Visits the scalars of the object at the start of "rest", and returns the end of its line. If it
 * is no repeat, returns NULL, perhaps after some visits. The caller must then parse it and report
 * it to dg_json_repeats_learn.
 */
extern const char *dg_json_repeats_follow(DgJsonRepeats *repeats, DgSpan rest,
										  JsonLexContext *lexer, DgScalarVisitor *visit,
										  void *state);

/* Reports each scalar in turn, and then, with no node, an empty span at the next line's value. */
extern void dg_json_repeats_learn(DgJsonRepeats *repeats, DgPathNode *node, DgSpan token);

#endif
