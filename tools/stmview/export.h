/* SPDX-License-Identifier: MIT */
/* Where an export goes. It takes its name only when it is whole. */
#ifndef STMVIEW_EXPORT_H
#define STMVIEW_EXPORT_H

#include "views.h"

#define EXPORT_MAX_FILES 32

struct output *export_begin_file(const struct job *job);
void export_begin_folder(const struct job *job);
struct output *export_add_to_folder(const char *name);
void export_finish(const struct job *job);

#endif
