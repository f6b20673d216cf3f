/* Prints a tree with libyaml's emitter, which knows what needs quotes and escapes. */
#include "postgres.h"

#include <yaml.h>

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"

#include "exchange/yaml/print.h"

static int
append_output(void *output, unsigned char *bytes, size_t length)
{
	appendBinaryStringInfo(output, (const char *) bytes, (int) length);
	return true;
}

/* initialized is what the event's initializer returned. The emitter frees the event. */
static void
emit(yaml_emitter_t *emitter, yaml_event_t *event, int initialized)
{
	if (!initialized || !yaml_emitter_emit(emitter, event))
		dg_fail(DG_OUT_OF_MEMORY, "out of memory while writing YAML");
}

static void
emit_scalar(yaml_emitter_t *emitter, const DgYaml *node)
{
	char *text = pg_server_to_any(node->text, (int) strlen(node->text), PG_UTF8);
	yaml_event_t event;

	emit(emitter, &event,
		 yaml_scalar_event_initialize(
			 &event, NULL, NULL, (yaml_char_t *) text, (int) strlen(text), node->is_plain, true,
			 node->is_plain && strchr(text, '\n') == NULL ? YAML_PLAIN_SCALAR_STYLE
														  : YAML_DOUBLE_QUOTED_SCALAR_STYLE));
}

static yaml_sequence_style_t
style_of(const DgYaml *sequence)
{
	if (sequence->values != NIL && ((DgYaml *) linitial(sequence->values))->kind != DG_YAML_SCALAR)
		return YAML_BLOCK_SEQUENCE_STYLE;
	return YAML_FLOW_SEQUENCE_STYLE;
}

static void
emit_node(yaml_emitter_t *emitter, const DgYaml *node)
{
	yaml_event_t event;
	ListCell *key;
	ListCell *value;

	dg_checkpoint();
	if (node->kind == DG_YAML_MAPPING)
	{
		emit(emitter, &event,
			 yaml_mapping_start_event_initialize(&event, NULL, NULL, true,
												 YAML_BLOCK_MAPPING_STYLE));
		forboth(key, node->keys, value, node->values)
		{
			emit_scalar(emitter, lfirst(key));
			emit_node(emitter, lfirst(value));
		}
		emit(emitter, &event, yaml_mapping_end_event_initialize(&event));
	}
	else if (node->kind == DG_YAML_SEQUENCE)
	{
		emit(emitter, &event,
			 yaml_sequence_start_event_initialize(&event, NULL, NULL, true, style_of(node)));
		foreach(value, node->values)
			emit_node(emitter, lfirst(value));
		emit(emitter, &event, yaml_sequence_end_event_initialize(&event));
	}
	else
		emit_scalar(emitter, node);
}

char *
dg_yaml_print(const DgYaml *root)
{
	yaml_emitter_t *emitter = palloc(sizeof(yaml_emitter_t));
	StringInfo output = makeStringInfo();
	yaml_event_t event;

	if (!yaml_emitter_initialize(emitter))
		dg_fail(DG_OUT_OF_MEMORY, "out of memory while writing YAML");
	PG_TRY();
	{
		yaml_emitter_set_output(emitter, append_output, output);
		yaml_emitter_set_unicode(emitter, true);
		yaml_emitter_set_width(emitter, -1);
		emit(emitter, &event, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING));
		emit(emitter, &event, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, true));
		emit_node(emitter, root);
		emit(emitter, &event, yaml_document_end_event_initialize(&event, true));
		emit(emitter, &event, yaml_stream_end_event_initialize(&event));
	}
	PG_FINALLY();
	{
		yaml_emitter_delete(emitter);
	}
	PG_END_TRY();
	return pg_any_to_server(output->data, output->len, PG_UTF8);
}
