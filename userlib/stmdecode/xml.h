/* SPDX-License-Identifier: MIT */
#ifndef STMDECODE_XML_H
#define STMDECODE_XML_H

#define XML_DTD /* declares the limit on entities */
#include <expat.h>

/* By default, entities may make a file a hundred times as large. NULL when out of memory. */
static inline XML_Parser xml_parser_new(void)
{
	XML_Parser parser = XML_ParserCreate(NULL);

	XML_SetBillionLaughsAttackProtectionMaximumAmplification(parser, 2);
	return parser;
}

#endif
