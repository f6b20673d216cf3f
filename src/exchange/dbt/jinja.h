/* Makes templated SQL fit for the parser, without running the template. */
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

#endif
