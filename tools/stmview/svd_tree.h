/* SPDX-License-Identifier: MIT */
/* A CMSIS-SVD file as a tree of elements. A fault in it ends the program, naming the line. */
#ifndef STMVIEW_SVD_TREE_H
#define STMVIEW_SVD_TREE_H

#include <stdbool.h>
#include <stdint.h>

struct svd_node {
	const char *path; /* of the file */
	unsigned long line;
	char *tag;
	char *text; /* trimmed, and never NULL */
	char *derived_from;
	struct svd_node *base; /* what that names, once it is looked up */
	struct svd_node *parent, *children, *next;
	void *made; /* for the caller: what it has made of this element */
};

/* Returns the <device>. The tree is never freed. */
struct svd_node *svd_tree_read(const char *path);
_Noreturn void svd_fail(const struct svd_node *node, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Bounds the time that a file can take: searches are linear, and arrays multiply them. */
void svd_count_step(const struct svd_node *node);
bool svd_is(const struct svd_node *node, const char *tag);
/* The element that @node is derived from, or NULL. */
struct svd_node *svd_base(struct svd_node *node);
/* These look in @node, and then in what it is derived from. The second insists. */
struct svd_node *svd_child(struct svd_node *node, const char *tag);
struct svd_node *svd_required(struct svd_node *node, const char *tag);
const char *svd_text(struct svd_node *node, const char *tag, const char *otherwise);

uint64_t svd_number(const struct svd_node *node);
/* A number in which binary digits may be x. Those are clear in @mask. */
uint64_t svd_pattern(const struct svd_node *node, uint64_t *mask);

#endif
