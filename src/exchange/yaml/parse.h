/* Reads YAML into a tree. */
#ifndef DG_YAML_PARSE_H
#define DG_YAML_PARSE_H

#include "exchange/yaml/tree.h"

/* The root of each document in the text. Raises 22P02 with a line, or 54000. */
extern List *dg_yaml_parse(const char *text);

#endif
