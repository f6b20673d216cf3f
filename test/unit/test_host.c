/* The core's host outside the server. */
#include "test_host.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "core/shape/expression.h"
#include "core/shape/signature.h"

typedef struct Block
{
	LIST_ENTRY(Block) link;
} Block;

static LIST_HEAD(, Block) blocks;

jmp_buf *host_on_failure;
DgFailure host_failure;
char host_message[1024];

void *
dg_realloc(void *memory, size_t size)
{
	Block *block = memory ? (Block *) memory - 1 : NULL;

	if (block != NULL)
		LIST_REMOVE(block, link);
	block = realloc(block, sizeof(Block) + size);
	if (block == NULL)
		abort();
	LIST_INSERT_HEAD(&blocks, block, link);
	return block + 1;
}

void *
dg_alloc(size_t size)
{
	return memset(dg_realloc(NULL, size), 0, size);
}

void
dg_free(void *memory)
{
	Block *block;

	if (memory == NULL)
		return;
	block = (Block *) memory - 1;
	LIST_REMOVE(block, link);
	free(block);
}

void
host_free_all(void)
{
	for (Block *block = LIST_FIRST(&blocks), *next; block != NULL; block = next)
	{
		next = LIST_NEXT(block, link);
		free(block);
	}
	LIST_INIT(&blocks);
}

void
dg_fail(DgFailure failure, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	(void) vsnprintf(host_message, sizeof(host_message), format, arguments);
	va_end(arguments);
	host_failure = failure;
	longjmp(*host_on_failure, 1);
}

void
dg_checkpoint(void)
{
}

/* With no server to ask, an expression equals only its own text, and has no columns. */
DgScope *
dg_scope(const DgShape *live, const DgShape *contract)
{
	(void) live, (void) contract;
	return NULL;
}

DgScope *
dg_domain_scope(const DgColumn *column)
{
	(void) column;
	return NULL;
}

bool
dg_same_expression(DgScope *scope, const char *a, const char *b)
{
	(void) scope;
	return dg_same(a, b);
}

const char *
dg_meaning_key(DgScope *scope, const char *expression)
{
	(void) scope;
	return expression;
}

bool
dg_same_value(DgScope *scope, const DgColumn *column, const char *a, const char *b)
{
	(void) scope, (void) column;
	return dg_same(a, b);
}

bool
dg_same_query(const char *a, const char *b)
{
	return dg_same(a, b);
}

bool
dg_expression_is_strict(DgScope *scope, const char *expression)
{
	(void) scope, (void) expression;
	return false;
}

DgStrings
dg_expression_added_values(DgScope *scope, const char *before, const char *after)
{
	(void) scope, (void) before, (void) after;
	return (DgStrings){0};
}

DgStrings
dg_expression_columns(const char *expression)
{
	(void) expression;
	return (DgStrings){0};
}

const char *
dg_expression_rename(const char *expression, DgStrings from, DgStrings to)
{
	(void) from, (void) to;
	return expression;
}

/* And no type can be cast to another. */
int
dg_choose_overload(DgStrings given, const DgStrings *candidates, int count)
{
	(void) given, (void) candidates, (void) count;
	return DG_NO_OVERLOAD;
}
