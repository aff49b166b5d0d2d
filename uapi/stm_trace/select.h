/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/*
 * Matching names against the patterns of a recording. It runs in signal
 * handlers and NMIs, where fnmatch() cannot, and glob_match() may not be built.
 */
#ifndef STM_TRACE_SELECT_H
#define STM_TRACE_SELECT_H

#include <stm_trace/site.h>

static inline int stm_trace_glob(const char *pattern, const char *text)
{
	const char *after_star = NULL, *retry = NULL;

	while (*text) {
		if (*pattern == '*') {
			after_star = ++pattern;
			retry = text;
		} else if (*pattern == '?' || *pattern == *text) {
			pattern++;
			text++;
		} else if (after_star) {
			pattern = after_star;
			text = ++retry;
		} else {
			return 0;
		}
	}
	while (*pattern == '*')
		pattern++;
	return !*pattern;
}

static inline int stm_trace_match(const char *patterns, const char *text)
{
	for (; *patterns; patterns += strlen(patterns) + 1)
		if (stm_trace_glob(patterns, text))
			return 1;
	return 0;
}

/* A file matches by its whole path, or by what follows any slash in it. */
static inline int stm_trace_site_matches(const char *patterns, const struct stm_trace_site *site)
{
	const char *file = site->file;

	if (!*patterns || stm_trace_match(patterns, site->text))
		return 1;
	while (!stm_trace_match(patterns, file)) {
		file = strchr(file, '/');
		if (!file++)
			return 0;
	}
	return 1;
}

/* Matches once for each recording. */
static inline int stm_trace_site_is_off(struct stm_trace_site *site, const char *patterns,
					__u32 recording)
{
	__u32 selection = __atomic_load_n(&site->selection, __ATOMIC_RELAXED);

	if ((selection ^ recording << 1) > 1) {
		selection = recording << 1 | (stm_trace_site_matches(patterns, site) ? 0 : 1);
		__atomic_store_n(&site->selection, selection, __ATOMIC_RELAXED);
	}
	return selection & 1;
}

#endif /* STM_TRACE_SELECT_H */
