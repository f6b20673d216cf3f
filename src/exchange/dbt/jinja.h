/* Reads and writes text that dbt treats as a Jinja template, without running it. */
#ifndef DG_JINJA_H
#define DG_JINJA_H

#include "nodes/pg_list.h"

/* An identifier that nobody would write, and no longer than the shortest tag. */
#define DG_JINJA_STAND_IN "_$j$"

typedef struct DgJinja
{
	char *sql;		  /* offsets and lines are those of the template */
	List *statements; /* the offset of each "{% %}" */
} DgJinja;

/* "{{ }}" becomes DG_JINJA_STAND_IN. Calls of config(), statements and comments become space. */
extern DgJinja dg_jinja_blank(const char *template);

/* Escapes each brace that would open a tag, and the other way round. NULL gives NULL. */
extern const char *dg_jinja_escape(const char *text);
extern const char *dg_jinja_unescape(const char *text);

/* Does the text hold a tag other than an escaped brace? */
extern bool dg_jinja_is_template(const char *text);

#endif
