/* Writes a tree as YAML. */
#ifndef DG_YAML_PRINT_H
#define DG_YAML_PRINT_H

#include "exchange/yaml/tree.h"

extern char *dg_yaml_print(const DgYaml *root);

#endif
