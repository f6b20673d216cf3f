/* The values of the driftguard.* settings. */
#ifndef DG_SETTINGS_H
#define DG_SETTINGS_H

/* In order of strength. */
typedef enum DgGuardSetting
{
	DG_GUARD_OFF,
	DG_GUARD_WARN,
	DG_GUARD_ON
} DgGuardSetting;

extern int dg_guard_setting;
extern char *dg_accept_setting;
extern char *dg_note_setting;
extern char *dg_org_setting;
extern bool dg_record_query_text;

#endif
