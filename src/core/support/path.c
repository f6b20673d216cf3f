/* Paths in documents. */
#include "core/support/path.h"

#include <string.h>

#include "core/support/text.h"

size_t
dg_path_parent_length(const char *path)
{
	size_t length = 0;
	char closer = '\0';

	/* Neither a quoted key nor an X12 qualifier, as in N1[ST], holds a separator. */
	for (const char *c = path; *c; c++)
	{
		if (closer != '\0')
		{
			if (*c == closer)
				closer = '\0';
		}
		else if (*c == '.' || (*c == '[' && c[1] == ']'))
			length = (size_t) (c - path);
		else if (*c == '"')
			closer = '"';
		else if (*c == '[')
			closer = ']';
	}
	return length;
}

const char *
dg_path_join(const char *parent, const char *name)
{
	if (parent[0] == '\0')
		return name;
	return dg_format("%s%s%s", parent, strncmp(name, DG_ELEMENT, 2) == 0 ? "" : ".", name);
}

const char *
dg_path_step(const char *key)
{
	DgBuffer step = {0};

	if (key[0] != '\0' && strpbrk(key, ".[]\"") == NULL)
		return key;
	dg_buffer_quote(&step, key, '"');
	return step.data;
}

const char *
dg_path_step_key(const char *step)
{
	DgBuffer key = {0};

	if (step[0] != '"')
		return step;
	dg_buffer_add(&key, "");
	for (const char *c = step + 1; *c; c++)
	{
		if (*c == '"' && *++c != '"')
			break;
		dg_buffer_append(&key, c, 1);
	}
	return key.data;
}

bool
dg_path_step_is_attribute(const char *step)
{
	return step[step[0] == '"'] == '@';
}

bool
dg_path_starts_step(const char *rest)
{
	return rest[0] == '.' || strncmp(rest, DG_ELEMENT, 2) == 0;
}

bool
dg_path_within(const char *path, const char *ancestor)
{
	size_t length = strlen(ancestor);

	return strncmp(path, ancestor, length) == 0 &&
		   (path[length] == '\0' || dg_path_starts_step(path + length));
}
