// SPDX-License-Identifier: MIT
/* Unfolds a file's arrays, clusters and derived elements into one table of registers. */
#include "svd.h"
#include "stmview.h"
#include "svd_tree.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ELEMENTS 4000000
#define MAX_CLUSTER_DEPTH 16
#define MAX_NAME 200
#define MAX_REGISTER_BYTES 8

enum direction {
	READS = 1,
	WRITES = 2
};

struct meaning {
	struct meaning *next;
	const char *name;
	uint64_t value, mask; /* a default has no bit in its mask */
	unsigned int directions;
};

struct field {
	struct field *next; /* the next lower one */
	char *name;
	unsigned int low, width, directions;
	const struct meaning *meanings;
};

struct reg {
	uint64_t address;
	size_t order; /* in the files */
	char *name;
	unsigned int bytes, directions;
	const struct field *fields;
};

/* What an element takes over from those around it. */
struct scope {
	const char *name, *prefix, *suffix;
	uint64_t address, bits;
	unsigned int directions, depth;
};

static struct {
	struct reg *regs;
	size_t count, elements;
	struct svd_node *devices; /* the names in them are still in use */
} table;

/* From <access> or <usage>: read-only, writeOnce, read-write and so on. */
static unsigned int directions_of(struct svd_node *node, const char *tag, unsigned int otherwise)
{
	const char *text = svd_text(node, tag, "");

	return (strcasestr(text, "read") ? READS : 0) | (strcasestr(text, "write") ? WRITES : 0) ?:
		       otherwise;
}

static uint64_t number_of(struct svd_node *node, const char *tag, uint64_t otherwise)
{
	const struct svd_node *child = svd_child(node, tag);

	return child ? svd_number(child) : otherwise;
}

/* Steps through an element's <dim> copies. One that has none is its own only copy. */
struct copies {
	struct svd_node *node;
	uint64_t count, step, index;
	const char *labels; /* what is left of a list in <dimIndex> */
	uint64_t first; /* of a range there */
	bool letters;
	char name[MAX_NAME];
	uint64_t offset;
};

static struct copies copies_of(struct svd_node *node)
{
	struct copies copies = { .node = node, .count = number_of(node, "dim", 1) };
	const char *labels = svd_text(node, "dimIndex", "");

	if (copies.count > 1)
		copies.step = svd_number(svd_required(node, "dimIncrement"));
	if (strchr(labels, '-')) {
		copies.letters = !isdigit((unsigned char)*labels);
		copies.first = copies.letters ? (unsigned char)*labels : strtoull(labels, NULL, 10);
	} else if (*labels) {
		copies.labels = labels;
	}
	return copies;
}

static void next_label(struct copies *copies, char *label, size_t room)
{
	const char *separators = ", \t\r\n";
	int size;

	if (!copies->labels) {
		if (copies->letters)
			snprintf(label, room, "%c", (int)(copies->first + copies->index));
		else
			snprintf(label, room, "%" PRIu64, copies->first + copies->index);
		return;
	}
	copies->labels += strspn(copies->labels, separators);
	size = strcspn(copies->labels, separators);
	if (!size)
		svd_fail(copies->node, "<dimIndex> has fewer than <dim> entries");
	snprintf(label, room, "%.*s", size, copies->labels);
	copies->labels += size;
}

static bool next_copy(struct copies *copies)
{
	const char *name = svd_required(copies->node, "name")->text, *hole = strstr(name, "%s");
	char label[MAX_NAME / 4] = "";

	if (copies->index == copies->count)
		return false;
	if (++table.elements > MAX_ELEMENTS || copies->count > MAX_ELEMENTS)
		svd_fail(copies->node, "more than %d registers and fields", MAX_ELEMENTS);
	if (hole || copies->count > 1)
		next_label(copies, label, sizeof(label));
	snprintf(copies->name, sizeof(copies->name), "%.*s%s%s",
		 (int)(hole ? (size_t)(hole - name) : strlen(name)), name, label,
		 hole ? hole + 2 : "");
	copies->offset = copies->index++ * copies->step;
	return true;
}

static struct svd_node *first_member(struct svd_node *node, const char *list)
{
	struct svd_node *child = node->children;

	while (list && child && !svd_is(child, list))
		child = child->next;
	return list && child ? child->children : child;
}

static bool is_replaced(struct svd_node *member, struct svd_node *heir, struct svd_node *owner,
			const char *list)
{
	for (; heir != owner; heir = svd_base(heir)) {
		for (struct svd_node *own = first_member(heir, list); own; own = own->next) {
			svd_count_step(own);
			if (!strcmp(svd_text(own, "name", ""), svd_text(member, "name", "")))
				return true;
		}
	}
	return false;
}

/*
 * Calls @take on each element in @node's @list, or else in @node itself, and then on those that
 * it inherits and does not replace.
 */
static void for_each_member(struct svd_node *node, const char *list,
			    void (*take)(struct svd_node *member, void *context), void *context)
{
	for (struct svd_node *owner = node; owner; owner = svd_base(owner))
		for (struct svd_node *member = first_member(owner, list); member;
		     member = member->next)
			if (!is_replaced(member, node, owner, list))
				take(member, context);
}

static void take_meaning(struct svd_node *node, void *context)
{
	struct meaning *head = context, *meaning;
	const struct svd_node *value = svd_child(node, "value");
	const char *is_default = svd_text(node, "isDefault", "");

	if (!svd_is(node, "enumeratedValue") ||
	    (!value && strcasecmp(is_default, "true") && strcmp(is_default, "1")))
		return;
	meaning = must(calloc(1, sizeof(*meaning)));
	*meaning =
		(struct meaning){ head->next, svd_text(node, "name", ""), 0, 0, head->directions };
	if (value)
		meaning->value = svd_pattern(value, &meaning->mask);
	head->next = meaning;
}

static struct meaning *meanings_of(struct svd_node *field)
{
	struct svd_node *list = svd_child(field, "enumeratedValues");
	struct meaning head = {};

	for (; list; list = list->next) {
		if (svd_is(list, "enumeratedValues")) {
			head.directions = directions_of(list, "usage", READS | WRITES);
			for_each_member(list, NULL, take_meaning, &head);
		}
	}
	return head.next;
}

/* A field has one of three spellings, and a derived one need not have its base's. */
static void locate_field(struct svd_node *node, uint64_t *low, uint64_t *high)
{
	for (struct svd_node *at = node; at; at = svd_base(at)) {
		for (const struct svd_node *child = at->children; child; child = child->next) {
			if (svd_is(child, "bitRange")) {
				if (sscanf(child->text, "[%" SCNu64 " :%" SCNu64, high, low) != 2)
					svd_fail(child, "<bitRange> is not [MSB:LSB]: '%s'",
						 child->text);
			} else if (svd_is(child, "lsb") || svd_is(child, "msb")) {
				*low = svd_number(svd_required(at, "lsb"));
				*high = svd_number(svd_required(at, "msb"));
			} else if (svd_is(child, "bitOffset") || svd_is(child, "bitWidth")) {
				*low = svd_number(svd_required(at, "bitOffset"));
				*high = *low + number_of(at, "bitWidth", 1) - 1;
			} else {
				continue;
			}
			return;
		}
	}
	svd_fail(node, "<field> has no <bitOffset>, <lsb> or <bitRange>");
}

static void take_field(struct svd_node *node, void *context)
{
	uint64_t low, high;

	if (!svd_is(node, "field"))
		return;
	locate_field(node, &low, &high);
	node->made = node->made ?: meanings_of(node);
	for (struct copies copies = copies_of(node); next_copy(&copies);) {
		struct field **link = context, *field;

		/* Vendors' files have such slips. No access can cover these, so nothing is misnamed. */
		if (high < low || high >= 64 || copies.offset >= 64 - high)
			continue;
		field = must(calloc(1, sizeof(*field)));
		field->name = must(strdup(copies.name));
		field->low = low + copies.offset;
		field->width = high - low + 1;
		field->directions = directions_of(node, "access", READS | WRITES);
		field->meanings = node->made;
		for (; *link && (*link)->low >= field->low; link = &(*link)->next)
			svd_count_step(node);
		field->next = *link;
		*link = field;
	}
}

static void add_register(struct svd_node *node, const struct scope *scope)
{
	struct field *fields = node->made;

	if (!fields)
		for_each_member(node, "fields", take_field, &fields);
	node->made = fields;
	/* Doubles at each power of two. */
	if (!(table.count & (table.count - 1)))
		table.regs =
			must(reallocarray(table.regs, table.count * 2 + 1, sizeof(*table.regs)));
	table.regs[table.count] = (struct reg){
		.address = scope->address,
		.order = table.count,
		.name = must(strdup(scope->name)),
		.bytes = scope->bits > 64 ? MAX_REGISTER_BYTES : (scope->bits + 7) / 8,
		.directions = scope->directions,
		.fields = fields,
	};
	table.count++;
}

/* A peripheral, a cluster or a register. */
static void take_block(struct svd_node *node, void *context)
{
	bool peripheral = svd_is(node, "peripheral"), reg = svd_is(node, "register");
	const struct scope *outer = context;
	struct scope scope = *outer;
	char name[MAX_NAME];
	uint64_t offset;

	if (!peripheral && !reg && !svd_is(node, "cluster"))
		return;
	if (++scope.depth > MAX_CLUSTER_DEPTH)
		svd_fail(node, "clusters are nested more than %d deep", MAX_CLUSTER_DEPTH);
	offset = svd_number(svd_required(node, peripheral ? "baseAddress" : "addressOffset"));
	scope.name = name;
	scope.bits = number_of(node, "size", outer->bits);
	scope.directions = directions_of(node, "access", outer->directions);
	scope.prefix = svd_text(node, "prependToName", outer->prefix);
	scope.suffix = svd_text(node, "appendToName", outer->suffix);

	for (struct copies copies = copies_of(node); next_copy(&copies);) {
		if (snprintf(name, sizeof(name), "%s%s%s%s%s", outer->name, peripheral ? "" : ".",
			     reg ? scope.prefix : "", copies.name,
			     reg ? scope.suffix : "") >= MAX_NAME)
			svd_fail(node, "a full name can have at most %d bytes", MAX_NAME - 1);
		scope.address = outer->address + offset + copies.offset;
		if (reg)
			add_register(node, &scope);
		else
			for_each_member(node, peripheral ? "registers" : NULL, take_block, &scope);
	}
}

static int compare_registers(const void *first, const void *second)
{
	const struct reg *a = first, *b = second;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return a->order < b->order ? -1 : 1;
}

void svd_load(const char *path)
{
	struct svd_node *device = svd_tree_read(path);
	struct scope scope = { "",
			       "",
			       "",
			       0,
			       number_of(device, "size", 32),
			       directions_of(device, "access", READS | WRITES),
			       0 };
	size_t before = table.count;

	device->next = table.devices;
	table.devices = device;
	if (number_of(device, "addressUnitBits", 8) != 8)
		svd_fail(device, "<addressUnitBits> must be 8");
	for_each_member(device, "peripherals", take_block, &scope);
	if (table.count == before)
		svd_fail(device, "it describes no register");
	qsort(table.regs, table.count, sizeof(*table.regs), compare_registers);
}

/* Where registers share the byte at @address, the direction decides first, and then the shape. */
static const struct reg *find_register(uint64_t address, unsigned int size, unsigned int direction)
{
	const struct reg *best = NULL;
	size_t low = 0, high = table.count;
	int best_fit = -1;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (table.regs[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	while (low-- && address - table.regs[low].address < MAX_REGISTER_BYTES) {
		const struct reg *reg = &table.regs[low];
		int fit = 4 * !!(reg->directions & direction) + 2 * (reg->address == address) +
			  (reg->bytes == size);

		if (address - reg->address < reg->bytes && fit >= best_fit) {
			best = reg;
			best_fit = fit;
		}
	}
	return best;
}

static __printf(3, 4) void append(char *text, size_t room, const char *format, ...)
{
	size_t size = strlen(text);
	va_list arguments;

	va_start(arguments, format);
	if ((size_t)vsnprintf(text + size, room - size, format, arguments) >= room - size)
		memcpy(text + room - sizeof("..."), "...", sizeof("..."));
	va_end(arguments);
}

#define APPEND(array, ...) append(array, sizeof(array), __VA_ARGS__)

static const char *meaning_of(const struct field *field, uint64_t value, unsigned int direction)
{
	const struct meaning *found = NULL;

	/* The list runs backwards, so the last match is the file's first. */
	for (const struct meaning *meaning = field->meanings; meaning; meaning = meaning->next)
		if (meaning->directions & direction && (value & meaning->mask) == meaning->value &&
		    (meaning->mask || !found))
			found = meaning;
	return found ? found->name : "";
}

/* @value holds the register's bits from @low up to, but not including, @end. */
static void name_fields(const struct reg *reg, uint64_t value, unsigned int low, unsigned int end,
			unsigned int direction, struct svd_names *names)
{
	for (const struct field *field = reg->fields; field; field = field->next) {
		const char *meaning;
		uint64_t bits;

		if (field->low < low || field->low + field->width > end)
			continue;
		bits = value >> (field->low - low) & UINT64_MAX >> (64 - field->width);
		/* Zero is all that a write-only field reads as, or that a read-only one is given. */
		if (!(field->directions & direction) && !bits)
			continue;
		meaning = meaning_of(field, bits, direction);
		APPEND(names->fields, bits < 10 ? "%s%s=%" PRIu64 : "%s%s=%#" PRIx64,
		       *names->fields ? " " : "", field->name, bits);
		if (*meaning)
			APPEND(names->fields, "(%s)", meaning);
	}
}

bool svd_name(const struct svd_access *access, struct svd_names *names)
{
	unsigned int direction = access->write ? WRITES : READS;

	*names->registers = *names->fields = '\0';
	for (unsigned int at = 0, taken; at < access->size; at += taken) {
		const struct reg *reg =
			find_register(access->address + at, access->size, direction);
		unsigned int inside;

		taken = 1;
		if (!reg)
			continue;
		inside = access->address + at - reg->address;
		taken = MIN(reg->bytes - inside, access->size - at);
		APPEND(names->registers, "%s%s", *names->registers ? "," : "", reg->name);
		if (inside)
			APPEND(names->registers, "+%u", inside);
		name_fields(reg, access->value >> 8 * at, 8 * inside, 8 * (inside + taken),
			    direction, names);
	}
	return *names->registers;
}
