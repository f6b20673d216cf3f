/* Looks over XML for what libxml2 must not be given. */
#ifndef DG_XML_SCREEN_H
#define DG_XML_SCREEN_H

#include "document/reader.h"

/* Fails on an element with so many attributes that the parser would stall. */
extern void dg_xml_check_attributes(const DgDocument *document);

/*
 * The declarations between a DOCTYPE's brackets; an empty span if it has none. False if there is no
 * DOCTYPE.
 */
extern bool dg_xml_find_doctype(const DgDocument *document, DgSpan *declarations);

#endif
