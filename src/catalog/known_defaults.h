/* The texts of defaults that name nothing of a user's, kept from one transaction to the next. */
#ifndef DG_CATALOG_KNOWN_DEFAULTS_H
#define DG_CATALOG_KNOWN_DEFAULTS_H

#include "nodes/nodes.h"

/* How the default with this pg_node_tree prints, or NULL if that is not known. */
extern const char *dg_known_default(const char *stored);

/* Keeps the text, if the tree prints alike on every table and at every moment. */
extern void dg_remember_default(const char *stored, Node *tree, const char *text);

#endif
