// SPDX-License-Identifier: MIT
#include "views.h"

const struct view *const views[] = {
	&report_text_view, &report_json_view, &packets_text_view, &packets_tsv_view, &info_view,
	&stats_text_view,  &stats_json_view,  &perfetto_view,	  &ctf_view,	     &folded_view,
	&snapshot_view,	   &tfile_view,	      &gdb_symbols_view,  &mmiotrace_view,   NULL,
};
