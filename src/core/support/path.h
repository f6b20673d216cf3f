/* Paths in documents: "order.items[].sku", with awkward keys in double quotes. */
#ifndef DG_PATH_H
#define DG_PATH_H

#include "core/support/host.h"

/* The name of an array's element. */
#define DG_ELEMENT "[]"

/* The name that stands for every key of a map. */
#define DG_ANY_KEY "*"

/* The length of the parent's path, or 0 at the top level. */
extern size_t dg_path_parent_length(const char *path);

/* The path of a child. An empty parent is the top level. */
extern const char *dg_path_join(const char *parent, const char *name);

/* A key as a step of a path, quoted if it must be, and the other way round. */
extern const char *dg_path_step(const char *key);
extern const char *dg_path_step_key(const char *step);

/* In XML: is the step an attribute, and not an element? */
extern bool dg_path_step_is_attribute(const char *step);

/* Does the rest of a path start with a new step, and not in the middle of a name? */
extern bool dg_path_starts_step(const char *rest);

/* Is path the ancestor itself, or somewhere under it? */
extern bool dg_path_within(const char *path, const char *ancestor);

#endif
