/* A shape as a tree, whether it nests by paths or by a composite type's fields. */
#ifndef DG_TREE_H
#define DG_TREE_H

#include "core/shape/shape.h"
#include "core/support/map.h"

typedef struct DgNodes
{
	struct DgNode **items;
	int count;
} DgNodes;

typedef struct DgNode
{
	const DgColumn *column; /* NULL at the root */
	const char *path;
	const char *name; /* its path less its parent's */
	struct DgNode *parent;
	DgNodes children;
	bool is_field;
	bool is_implied; /* the shape lists it only through its descendants or its array's type */

	/* Set by dg_match. */
	struct DgNode *partner;
	double confidence; /* above 0 on the source's side of a rename */
	bool is_doubtful;  /* the rename may really be a removal and an addition */
	bool is_skipped;   /* the other shape cannot show whether it has this */
	int position;	   /* among its siblings that are not skipped */
} DgNode;

/* The root. other is the shape that it will be compared with, which settles what a dot means. */
extern DgNode *dg_tree(const DgShape *shape, const DgShape *other);

extern DgNode *dg_node_add(DgNode *parent, const DgColumn *column, const char *name);

/* The child that stands for the elements of an array, or NULL. */
extern DgNode *dg_node_element(const DgNode *node);

/* Puts node and its descendants in the map by path. Of two with one path, the shallower stays. */
extern void dg_tree_index(DgNode *node, DgMap *by_path);

/* Does the type hold other values: an object, an array or JSON? */
extern bool dg_is_container(const DgColumn *column);

/* Would a shape of this origin list the column's children if they were there? */
extern bool dg_node_shows_content(const DgNode *node, DgOrigin origin);

#endif
