/* SPDX-License-Identifier: MIT */
#ifndef STMVIEW_VIEWS_H
#define STMVIEW_VIEWS_H

#include "output.h"
#include "stmview.h"

extern const struct view report_text_view;
extern const struct view report_json_view;
extern const struct view packets_text_view;
extern const struct view packets_tsv_view;
extern const struct view info_view;
extern const struct view stats_text_view;
extern const struct view stats_json_view;
extern const struct view perfetto_view;
extern const struct view ctf_view;
extern const struct view folded_view;
extern const struct view snapshot_view;
extern const struct view tfile_view;
extern const struct view gdb_symbols_view;
extern const struct view mmiotrace_view;

#endif
