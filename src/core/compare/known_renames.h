/* Renames that are known, and so need not be inferred. */
#ifndef DG_KNOWN_RENAMES_H
#define DG_KNOWN_RENAMES_H

/* Both are whole paths: "from" in the source's names and "to" in the target's. */
typedef struct DgRename
{
	const char *from;
	const char *to;
} DgRename;

typedef struct DgRenames
{
	DgRename *items;
	int count;
} DgRenames;

#endif
