/* One spelling for constants and type names that SQL lets people write in several ways. */
#ifndef DG_SQL_SPELLING_H
#define DG_SQL_SPELLING_H

/* A number as PostgreSQL prints it (1e3 is 1000 and .50 is 0.50), or NULL if it is not one. */
extern const char *dg_spell_number(const char *text);

/* An interval of one unit, such as "2 hours", as PostgreSQL prints it. Others are unchanged. */
extern const char *dg_spell_interval(const char *text);

/* A timestamp at midnight with no zone as its date alone. Other text is unchanged. */
extern const char *dg_spell_timestamp(const char *text);

/* An unquoted type name by its internal name, with its modifier, such as "(9)" or "". */
extern const char *dg_spell_type(const char *name, const char *modifier);

#endif
