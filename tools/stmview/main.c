// SPDX-License-Identifier: MIT
#include "output.h"
#include "stmview.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MAX_MESSAGE 1024

static __printf(1, 0) void say(const char *format, va_list arguments)
{
	char message[MAX_MESSAGE], shown[ESCAPED_ROOM(MAX_MESSAGE)];

	vsnprintf(message, sizeof(message), format, arguments);
	*put_escaped(shown, message, strlen(message), FOR_PEOPLE) = 0;
	progress_clear();
	fprintf(stderr, "stmview: %s\n", shown);
}

void note(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(format, arguments);
	va_end(arguments);
}

void quit(int status, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(format, arguments);
	va_end(arguments);
	exit(status);
}

void must_succeed(bool allocated)
{
	if (!allocated)
		fatal("out of memory");
}

void *must(void *allocated)
{
	must_succeed(allocated);
	return allocated;
}

static void explain_silence(const struct job *job)
{
	if (standard_output.written || job->out || !job->view->event || !isatty(STDOUT_FILENO))
		return;
	if (job->filter.active)
		note("no event passes the filters");
	else
		note("%s has no events: nothing that was traced wrote any", job->name);
}

int main(int argc, char **argv)
{
	static struct job job;

	setlocale(LC_CTYPE, "C.UTF-8");
	standard_output.fd = STDOUT_FILENO;
	standard_output.name = "standard output";
	parse_arguments(&job, argc, argv);
	capture_open(&job);
	if (job.view->begin)
		job.view->begin(&job);
	capture_decode(&job);
	if (job.view->end)
		job.view->end(&job);
	output_flush(&standard_output);
	explain_silence(&job);
	return 0;
}
