// SPDX-License-Identifier: MIT
#include "svd_tree.h"
#include "stmview.h"
#include "xml.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FILE_MIB 256
#define MAX_NODES 4000000
#define MAX_DEPTH 64
#define MAX_STEPS 500000000
/* Only descriptions are longer, and they are not used. */
#define MAX_TEXT 65536
#define SPACE " \t\r\n"

struct reader {
	XML_Parser parser;
	struct svd_node document, *open;
	struct svd_node **link; /* where the next element goes */
	unsigned int depth, nodes;
	size_t text_size;
	char text[MAX_TEXT + 1];
};

void svd_fail(const struct svd_node *node, const char *format, ...)
{
	char message[256];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	fatal("%s:%lu: %s", node->path, node->line, message);
}

void svd_count_step(const struct svd_node *node)
{
	static unsigned int steps;

	if (++steps > MAX_STEPS)
		svd_fail(node, "the elements take more than %d steps to unfold", MAX_STEPS);
}

static char *trimmed(const char *text)
{
	size_t size;

	text += strspn(text, SPACE);
	for (size = strlen(text); size && strchr(SPACE, text[size - 1]);)
		size--;
	return must(strndup(text, size));
}

static void begin_element(void *context, const char *tag, const char **attributes)
{
	struct svd_node *node = must(calloc(1, sizeof(*node)));
	const char *colon = strrchr(tag, ':');
	struct reader *reader = context;

	node->path = reader->document.path;
	node->line = XML_GetCurrentLineNumber(reader->parser);
	node->tag = trimmed(colon ? colon + 1 : tag);
	node->parent = reader->open;
	for (; *attributes; attributes += 2)
		if (!strcmp(attributes[0], "derivedFrom") && *attributes[1])
			node->derived_from = trimmed(attributes[1]);
	if (++reader->depth > MAX_DEPTH)
		svd_fail(node, "elements are nested more than %d deep", MAX_DEPTH);
	if (++reader->nodes > MAX_NODES)
		svd_fail(node, "more than %d elements", MAX_NODES);
	*reader->link = node;
	reader->link = &node->children;
	reader->open = node;
	reader->text_size = 0;
}

static void end_element(void *context, const char *tag)
{
	struct reader *reader = context;
	struct svd_node *node = reader->open;

	(void)tag;
	reader->text[reader->text_size] = '\0';
	reader->text_size = 0;
	node->text = trimmed(reader->text);
	reader->link = &node->next;
	reader->open = node->parent;
	reader->depth--;
}

static void take_text(void *context, const char *text, int size)
{
	struct reader *reader = context;
	size_t taken = MIN((size_t)size, MAX_TEXT - reader->text_size);

	memcpy(reader->text + reader->text_size, text, taken);
	reader->text_size += taken;
}

static void parse(struct reader *reader, FILE *file)
{
	const char *path = reader->document.path;

	for (size_t total = 0, size = 1; size; total += size) {
		char piece[BUFSIZ];

		size = fread(piece, 1, sizeof(piece), file);
		if (ferror(file))
			fatal("%s: %s", path, strerror(errno));
		if (total + size > (size_t)MAX_FILE_MIB << 20)
			fatal("%s: an SVD file can have at most %d MiB", path, MAX_FILE_MIB);
		if (!XML_Parse(reader->parser, piece, size, !size))
			fatal("%s:%lu: not valid XML: %s", path,
			      (unsigned long)XML_GetCurrentLineNumber(reader->parser),
			      XML_ErrorString(XML_GetErrorCode(reader->parser)));
	}
}

struct svd_node *svd_tree_read(const char *path)
{
	struct reader reader = { .parser = xml_parser_new(), .document.path = path };
	FILE *file = fopen(path, "re");
	struct svd_node *device;

	if (!file || !reader.parser)
		fatal("%s: %s", path, strerror(errno));
	reader.link = &reader.document.children;
	XML_SetUserData(reader.parser, &reader);
	XML_SetElementHandler(reader.parser, begin_element, end_element);
	XML_SetCharacterDataHandler(reader.parser, take_text);
	parse(&reader, file);
	XML_ParserFree(reader.parser);
	fclose(file);

	device = reader.document.children;
	if (!svd_is(device, "device"))
		svd_fail(device, "not a CMSIS-SVD file: it begins with <%s>, not <device>",
			 device->tag);
	return device;
}

bool svd_is(const struct svd_node *node, const char *tag)
{
	svd_count_step(node);
	return !strcmp(node->tag, tag);
}

static struct svd_node *own_child(const struct svd_node *node, const char *tag)
{
	struct svd_node *child = node->children;

	while (child && !svd_is(child, tag))
		child = child->next;
	return child;
}

/* Searches below @scope for the dotted @path of names, which may leave out levels. */
static struct svd_node *find_named(struct svd_node *scope, const char *path,
				   const struct svd_node *derived, bool deep)
{
	size_t size = strcspn(path, ".");
	struct svd_node *found = NULL;

	for (struct svd_node *node = scope->children; node && !found; node = node->next) {
		const struct svd_node *name = own_child(node, "name");

		svd_count_step(node);
		if (name && !strncmp(name->text, path, size) && !name->text[size]) {
			if (path[size])
				found = find_named(node, path + size + 1, derived, deep);
			else if (node != derived && svd_is(node, derived->tag))
				found = node;
		}
		if (!found && (!name || deep))
			found = find_named(node, path, derived, deep);
	}
	return found;
}

/* The nearest match counts. Only enumerations are named without the way to them. */
static struct svd_node *find_base(struct svd_node *node)
{
	for (struct svd_node *scope = node->parent; scope; scope = scope->parent) {
		struct svd_node *base = find_named(scope, node->derived_from, node,
						   svd_is(node, "enumeratedValues"));

		if (base)
			return base;
	}
	svd_fail(node, "derivedFrom names no other <%s>: %s", node->tag, node->derived_from);
}

struct svd_node *svd_base(struct svd_node *node)
{
	unsigned int depth = 0;

	for (struct svd_node *at = node; at->derived_from; at = at->base) {
		if (++depth > MAX_DEPTH)
			svd_fail(node, "derivedFrom goes in a circle: %s", node->derived_from);
		if (!at->base)
			at->base = find_base(at);
	}
	return node->base;
}

struct svd_node *svd_child(struct svd_node *node, const char *tag)
{
	struct svd_node *child = NULL;

	for (; node && !child; node = svd_base(node))
		child = own_child(node, tag);
	return child;
}

struct svd_node *svd_required(struct svd_node *node, const char *tag)
{
	struct svd_node *child = svd_child(node, tag);

	if (!child)
		svd_fail(node, "<%s> has no <%s>", node->tag, tag);
	return child;
}

const char *svd_text(struct svd_node *node, const char *tag, const char *otherwise)
{
	const struct svd_node *child = svd_child(node, tag);

	return child ? child->text : otherwise;
}

static bool parse_binary(const char *digits, uint64_t *value, uint64_t *mask)
{
	size_t count = strspn(digits, "01xX");

	for (size_t i = 0; i < count; i++) {
		*value = *value << 1 | (digits[i] == '1');
		*mask = *mask << 1 | !!isdigit((unsigned char)digits[i]);
	}
	return count && count <= 64 && !digits[count];
}

static bool parse_scaled(const char *text, uint64_t *value)
{
	static const char scales[] = "kmgt";
	const char *scale;
	char *end;

	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	scale = *end ? strchr(scales, tolower((unsigned char)*end)) : NULL;
	if (scale && __builtin_mul_overflow(*value, 1024ULL << 10 * (scale - scales), value))
		return false;
	return isdigit((unsigned char)*text) && !errno && !end[!!scale];
}

uint64_t svd_pattern(const struct svd_node *node, uint64_t *mask)
{
	const char *text = node->text + (*node->text == '+');
	size_t binary = *text == '#' ? 1 : strncasecmp(text, "0b", 2) ? 0 : 2;
	uint64_t value = 0;

	*mask = UINT64_MAX;
	if (binary ? !parse_binary(text + binary, &value, mask) : !parse_scaled(text, &value))
		svd_fail(node, "<%s> is not a number such as 16, 0x10 or #10000: '%s'", node->tag,
			 node->text);
	return value;
}

uint64_t svd_number(const struct svd_node *node)
{
	uint64_t mask, value = svd_pattern(node, &mask);

	if (mask != UINT64_MAX)
		svd_fail(node, "<%s> cannot leave digits open: '%s'", node->tag, node->text);
	return value;
}
