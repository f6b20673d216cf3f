/* The paths of a document, with their types and how often they occur. */
#ifndef DG_OUTLINE_H
#define DG_OUTLINE_H

#include <stdint.h>

#include "core/shape/inferred.h"
#include "core/support/map.h"

typedef struct DgLimits
{
	int max_depth;
	int max_paths;
} DgLimits;

/* How a name joins its parent's path. */
typedef enum DgStep
{
	DG_STEP_KEY,	   /* after a dot, and quoted if it needs to be */
	DG_STEP_ATTRIBUTE, /* the same, with "@" before the name */
	DG_STEP_VERBATIM,  /* after a dot, never quoted */
	DG_STEP_ELEMENT	   /* "[]", and no name */
} DgStep;

/* Readers may set format_version, facts and empty_instances, and only read the rest. */
typedef struct DgPathNode
{
	const char *path;
	const char *name;
	size_t name_length;
	DgStep step;
	DgInferred type;
	const char *format_version;
	DgFacts facts;
	bool has_fraction;			/* it had a JSON number that is not whole */
	bool is_map;				/* its keys are data, and share one child */
	bool wants_values;			/* its values go to dg_note_value */
	int value_count;			/* under keep_values: none, one or more */
	void *check;				/* the value checker's own, or NULL */
	const void *last_namespace; /* the XML reader's own */

	size_t instances;		/* how often it was opened */
	size_t empty_instances; /* those with only attributes, which say nothing about other children */
	size_t occurrences;		/* in how many of its parent's instances it was found */
	size_t last_instance;	/* the last of those */

	struct DgPathNode *parent;
	struct DgPathNode *first_child;
	struct DgPathNode *last_child;
	struct DgPathNode *next_sibling;

	/* Records repeat their keys in order, so most look-ups are answered by what came last time. */
	struct DgPathNode *first_found;	 /* child of the latest instance */
	struct DgPathNode *found_after;	 /* sibling that followed this one */
	struct DgPathNode **expectation; /* whichever of the two predicts the next child */

	uint32_t hash;
	struct DgPathNode *next_in_bucket;
} DgPathNode;

typedef struct DgValueChecker
{
	/* Called for each new node. Returns its "check", or NULL if its values need none. */
	void *(*find)(struct DgValueChecker *checker, DgPathNode *node);
	/* text is NULL for a value that no text of the database can spell. */
	void (*check)(struct DgValueChecker *checker, DgPathNode *node, const char *text, size_t length,
				  size_t line);
} DgValueChecker;

typedef struct DgOutline
{
	DgPathNode root; /* the top level, which is not a column */
	DgOrigin format;
	DgLimits limits;
	const DgFileReading *reading; /* with its strings in UTF-8 */
	DgMap maps;
	DgValueChecker *checker; /* or NULL */
	DgLayout layout;
	bool has_no_records;
	int path_count;
	size_t path_bytes;
	DgPathNode **buckets;
	uint32_t bucket_count;
} DgOutline;

extern DgOutline *dg_outline_create(DgOrigin format, DgLimits limits, const DgFileReading *reading);

/* Fails if this many levels are past the limit. */
extern void dg_outline_check_depth(const DgOutline *outline, int depth);

/* Starts an instance of the node. A child that some instance lacks is optional. */
static inline void
dg_path_node_open(DgPathNode *node)
{
	node->instances++;
	node->expectation = &node->first_found;
}

/* Notes that the open instance of parent has this child. Fails past the limit on paths. */
extern DgPathNode *dg_outline_child(DgOutline *outline, DgPathNode *parent, DgStep step,
									const char *name, size_t length);

/* The same for a child that was looked up before. */
static inline void
dg_path_node_found(DgPathNode *node)
{
	node->occurrences += node->last_instance != node->parent->instances;
	node->last_instance = node->parent->instances;
}

static inline void
dg_outline_note_type(const DgOutline *outline, DgPathNode *node, DgInferred type)
{
	if (type != node->type && type != DG_INFERRED_NULL)
		node->type = dg_inferred_merge(node->type, type, outline->format);
}

/* Puts the children in the order of the array, which holds all of them and may hold NULLs. */
extern void dg_path_node_order_children(DgPathNode *parent, DgPathNode *const *children, int count);

/* The paths as columns, each container before its children. */
extern DgShape *dg_outline_shape(const DgOutline *outline);

#endif
