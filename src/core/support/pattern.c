/* Patterns for names. */
#include "core/support/pattern.h"

#include <fnmatch.h>
#include <string.h>

bool
dg_matches_any(DgStrings patterns, const char *name)
{
	for (int i = 0; i < patterns.count; i++)
	{
		dg_checkpoint();
		if (strcmp(patterns.items[i], name) == 0 || fnmatch(patterns.items[i], name, 0) == 0)
			return true;
	}
	return false;
}
