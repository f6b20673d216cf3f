/* Takes apart SQL that a server printed, which has no comments and only two kinds of quotes. */
#include "postgres.h"

#include "miscadmin.h"

#include "catalog/described/printed.h"
#include "catalog/described/rows.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define BODY_START "BEGIN ATOMIC\n"

static bool
starts_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

/* The end of the word, quoted text or single character that starts here. */
static const char *
after_token(const char *text)
{
	const char *end = text;

	if (*text != '\'' && *text != '"')
		return text + Max(1, strspn(text, NAME_LETTERS));
	while (*end == *text)
	{
		if ((end = strchr(end + 1, *text)) == NULL)
			dg_malformed_description("A quotation in an expression does not end.");
		end++;
	}
	return end;
}

/* The first place outside quotes and brackets that has the wanted text, or else NULL. */
static const char *
find_outside(const char *text, const char *wanted)
{
	for (int depth = 0; *text != '\0' && depth >= 0; text = after_token(text))
	{
		if (depth == 0 && starts_with(text, wanted))
			return text;
		depth += (*text == '(' || *text == '[') - (*text == ')' || *text == ']');
	}
	return NULL;
}

/* What is between the opening, which ends with a parenthesis, and that one's partner. */
static char *
enclosed(const char **text, const char *opening)
{
	const char *start = find_outside(*text, opening);
	const char *end = start ? find_outside(start + strlen(opening), ")") : NULL;

	if (end == NULL)
		dg_malformed_description("A definition lacks a part in parentheses.");
	start += strlen(opening);
	*text = end + 1;
	return pnstrdup(start, end - start);
}

static DgStrings
split(const char *text, const char *separator)
{
	DgStrings parts = {0};

	for (const char *end; (end = find_outside(text, separator)) != NULL;
		 text = end + strlen(separator))
		DG_APPEND(parts, pnstrdup(text, end - text));
	DG_APPEND(parts, text);
	return parts;
}

const char *
dg_printed_expression(const char *text)
{
	DgBuffer line = {0};

	if (strchr(text, '\n') == NULL && strstr(text, "( ") == NULL)
		return text;
	dg_buffer_add(&line, "");
	while (*text != '\0')
	{
		size_t blanks = strspn(text, " \n");
		const char *next = blanks > 0 ? text + blanks : after_token(text);

		if (blanks == 0)
			dg_buffer_append(&line, text, next - text);
		else if (line.length > 0 && strchr("([:", line.data[line.length - 1]) == NULL &&
				 *next != ')')
			dg_buffer_add(&line, " ");
		text = next;
	}
	return line.data;
}

DgStrings
dg_printed_expressions(const char *list)
{
	return split(dg_printed_expression(list), ", ");
}

/* Only the definition says whether a key's collation is the expression's own. */
DgStrings
dg_printed_keys(const char *text, const int16 *columns, int count)
{
	DgStrings expressions = dg_printed_expressions(enclosed(&text, "("));
	DgStrings defined = dg_printed_expressions(enclosed(&text, "("));
	int next = 0;

	for (int i = 0; i < Min(count, defined.count) && next < expressions.count; i++)
	{
		const char *collation = find_outside(defined.items[i], " COLLATE ");
		const char *end = collation ? find_outside(collation + strlen(" COLLATE "), " ") : NULL;

		if (columns[i] != 0)
			continue;
		if (collation != NULL)
			expressions.items[next] =
				psprintf("%s%s", expressions.items[next],
						 end ? pnstrdup(collation, end - collation) : collation);
		next++;
	}
	return expressions;
}

const char *
dg_printed_condition(const char *trigger)
{
	return dg_printed_expression(enclosed(&trigger, " WHEN ("));
}

const char *
dg_printed_query(const char *text)
{
	return split(text + strspn(text, " "), ";").items[0];
}

typedef struct Body
{
	const char *function;
	DgStrings parameters; /* as SQL spells them */
	DgBuffer result;
} Body;

/* In such a query and in those within it, a parameter is printed with its function's name. */
static bool
has_relations(const char *query)
{
	static const char *const commands[] = {"WITH ", "INSERT ", "UPDATE ", "DELETE ", "MERGE "};

	query += strspn(query, " \n");
	for (int i = 0; i < DG_LENGTH(commands); i++)
		if (starts_with(query, commands[i]))
			return true;
	return starts_with(query, "SELECT") && find_outside(query, "FROM ") != NULL;
}

static bool
is_token(const char *text, const char *token)
{
	return starts_with(text, token) && after_token(text) == text + strlen(token);
}

static int
parameter_at(const Body *body, const char *text)
{
	for (int i = 0; *text != '\0' && i < body->parameters.count; i++)
		if (is_token(text, body->parameters.items[i]))
			return i;
	return -1;
}

/* Is a word here the name of a type, a result, a field, a function or a schema? */
static bool
names_something_else(const DgBuffer *before, const char *after)
{
	const char *end = before->data + before->length;

	return (before->length > 0 && (end[-1] == ':' || end[-1] == '.')) ||
		   (before->length > 3 && strcmp(end - 4, " AS ") == 0) || *after == '(' || *after == '.' ||
		   starts_with(after, " =>");
}

/* Copies up to the parenthesis that closes this part, and returns that place. */
static const char *
number_parameters(Body *body, const char *text, bool is_qualified)
{
	dg_checkpoint();
	is_qualified = is_qualified || has_relations(text);
	while (*text != '\0' && *text != ')')
	{
		const char *next = after_token(text);
		bool has_prefix = *next == '.' && is_token(text, body->function);
		int parameter = parameter_at(body, has_prefix ? next + 1 : text);

		CHECK_FOR_INTERRUPTS();
		if (parameter >= 0 &&
			(has_prefix || (!is_qualified && !names_something_else(&body->result, next))))
		{
			dg_buffer_add(&body->result, psprintf("$%d", parameter + 1));
			text = has_prefix ? after_token(next + 1) : next;
			continue;
		}
		dg_buffer_append(&body->result, text, next - text);
		if (*text == '(' && *(next = number_parameters(body, next, is_qualified)) == ')')
			dg_buffer_append(&body->result, next++, 1);
		text = next;
	}
	return text;
}

DgStrings
dg_printed_statements(const char *body, const char *function, DgStrings parameters)
{
	bool is_block = starts_with(body, BODY_START);
	DgStrings statements = split(is_block ? body + strlen(BODY_START) : body, ";\n");
	DgStrings spelled = {0};

	for (int i = 0; i < parameters.count; i++)
		DG_APPEND(spelled, dg_quote(parameters.items[i]));

	/* The last part of a block is its END. */
	statements.count -= is_block;
	for (int i = 0; i < statements.count; i++)
	{
		Body statement = {.function = dg_quote(function), .parameters = spelled};

		dg_buffer_add(&statement.result, "");
		(void) number_parameters(&statement, dg_printed_query(statements.items[i]), false);
		statements.items[i] = statement.result.data;
	}
	return statements;
}
