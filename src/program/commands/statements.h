/* The statements and words of an SQL script. */
#ifndef DG_PROGRAM_STATEMENTS_H
#define DG_PROGRAM_STATEMENTS_H

#include <stdbool.h>

typedef struct DgStatement
{
	char *start;
	char *end; /* past its semicolon */
} DgStatement;

/* Moves to the statement after this one. Begin with {sql, sql}. False at the end of the text. */
extern bool dg_next_statement(DgStatement *statement);

/* Steps over one comment, literal, word or other character. */
extern char *dg_skip_token(char *at);

/* Steps over white space and comments. */
extern char *dg_skip_space(char *at);

extern bool dg_is_word_character(char character);

/* In any case. */
extern bool dg_starts_with_word(const char *text, const char *word);

/* Is it one of psql's commands that change nothing in the database? */
extern bool dg_is_idle_command(const char *token);

/* Overwrites text with spaces, so that lines keep their numbers. */
extern void dg_blank_out(char *start, const char *end);

#endif
