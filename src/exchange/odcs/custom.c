/* Reads and writes the "customProperties" of an ODCS object or property. */
#include "postgres.h"

#include "exchange/odcs/custom.h"

const char *
dg_odcs_custom(const DgYaml *holder, const char *name)
{
	ListCell *cell;

	foreach(cell, dg_yaml_mappings(holder, "customProperties"))
		if (dg_same(dg_yaml_text(lfirst(cell), "property"), name))
			return dg_yaml_text(lfirst(cell), "value");
	return NULL;
}

void
dg_odcs_put_custom(DgYaml *holder, const char *name, const char *value, const char *default_value)
{
	DgYaml *property;

	if (dg_same(value, default_value))
		return;
	property = dg_yaml_append_mapping(holder, "customProperties");
	dg_yaml_put_text(property, "property", name);
	dg_yaml_put_text(property, "value", value);
}
