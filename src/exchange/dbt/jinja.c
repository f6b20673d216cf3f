/* Reads and writes text that dbt treats as a Jinja template, without running it. */
#include "postgres.h"

#include "exchange/dbt/jinja.h"
#include "exchange/draft.h"

/* A brace that would open a tag is written like this, to stay text. */
#define ESCAPED_BRACE "{{ '{' }}"

/* Past the "}}" that closes the expression, which may hold dictionaries and strings. Or NULL. */
static char *
end_of_expression(char *start)
{
	int depth = 0;

	for (char *c = start; *c != '\0'; c++)
	{
		if (*c == '\'' || *c == '"')
		{
			if ((c = strchr(c + 1, *c)) == NULL)
				break;
		}
		else if (*c == '{')
			depth++;
		else if (*c == '}' && --depth == 0)
			return c + 1;
	}
	return NULL;
}

/* Past the end of the tag that starts here, or NULL if it has none. */
static char *
end_of_tag(char *start)
{
	char closing[] = {start[1], '}', '\0'};
	char *end;

	if (start[1] == '{')
		return end_of_expression(start);
	end = strstr(start + 2, closing);
	return end ? end + strlen(closing) : NULL;
}

static bool
calls_config(const char *expression)
{
	const char *name = expression + strspn(expression, "{- \t\r\n");
	size_t length = strlen("config");

	return strncmp(name, "config", length) == 0 && name[length + strspn(name + length, " ")] == '(';
}

static void
blank(char *start, const char *end, bool stands_for_name)
{
	size_t needed = stands_for_name ? strlen(DG_JINJA_STAND_IN) : 0;

	for (char *c = start; c < end; c++)
		if (*c != '\n')
			*c = ' ';

	/* On the tag's first line if there is room, so that no line end is lost. */
	for (char *c = start; needed > 0 && c + needed <= end; c++)
		if (memchr(c, '\n', needed) == NULL || c + needed == end)
		{
			for (size_t i = 0; i < needed; i++)
				c[i] = DG_JINJA_STAND_IN[i];
			break;
		}
}

DgJinja
dg_jinja_blank(const char *template)
{
	DgJinja jinja = {pstrdup(template), NIL};

	for (char *c = strchr(jinja.sql, '{'); c != NULL; c = strchr(c + 1, '{'))
	{
		char *end;

		dg_checkpoint();
		if (c[1] != '{' && c[1] != '%' && c[1] != '#')
			continue;

		/* An unclosed tag may be inside an SQL string, so it is left to the parser. */
		if ((end = end_of_tag(c)) == NULL)
			break;
		if (c[1] == '%')
			jinja.statements = lappend_int(jinja.statements, (int) (c - jinja.sql));
		blank(c, end, c[1] == '{' && !calls_config(c));
	}
	return jinja;
}

const char *
dg_jinja_escape(const char *text)
{
	DgBuffer result = {0};

	if (text == NULL || strchr(text, '{') == NULL)
		return text;
	for (const char *c = text; *c != '\0'; c++)
		if (c[0] == '{' && c[1] != '\0' && strchr("{%#", c[1]) != NULL)
			dg_buffer_add(&result, ESCAPED_BRACE);
		else
			dg_buffer_append(&result, c, 1);
	return result.data;
}

static const char *
replace_braces(const char *text, const char *replacement)
{
	DgBuffer result = {0};
	const char *brace;

	while ((brace = strstr(text, ESCAPED_BRACE)) != NULL)
	{
		dg_buffer_append(&result, text, brace - text);
		dg_buffer_add(&result, replacement);
		text = brace + strlen(ESCAPED_BRACE);
	}
	dg_buffer_add(&result, text);
	return result.data;
}

const char *
dg_jinja_unescape(const char *text)
{
	return text ? replace_braces(text, "{") : NULL;
}

bool
dg_jinja_is_template(const char *text)
{
	return dg_is_template(replace_braces(text, " "));
}
