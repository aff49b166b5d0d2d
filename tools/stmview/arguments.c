// SPDX-License-Identifier: MIT
#include "frames.h"
#include "stmview.h"
#include "svd.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define usage_error(...) quit(EXIT_USAGE, __VA_ARGS__)

enum {
	OPTION_INPUT = 256,
	OPTION_ID,
	OPTION_PROTOCOL,
	OPTION_COLLATERAL,
	OPTION_FREQUENCY,
	OPTION_COLOUR,
	OPTION_SVD,
	OPTION_NO_FOLD,
	OPTION_FILTER, /* plus an enum criterion */
};

static const struct option long_options[] = {
	{ "format", required_argument, NULL, 'f' },
	{ "output", required_argument, NULL, 'o' },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{ "input", required_argument, NULL, OPTION_INPUT },
	{ "id", required_argument, NULL, OPTION_ID },
	{ "protocol", required_argument, NULL, OPTION_PROTOCOL },
	{ "collateral", required_argument, NULL, OPTION_COLLATERAL },
	{ "frequency", required_argument, NULL, OPTION_FREQUENCY },
	{ "color", required_argument, NULL, OPTION_COLOUR },
	{ "svd", required_argument, NULL, OPTION_SVD },
	{ "no-fold", no_argument, NULL, OPTION_NO_FOLD },
	{ "from", required_argument, NULL, OPTION_FILTER + BY_FROM },
	{ "to", required_argument, NULL, OPTION_FILTER + BY_TO },
	{ "process", required_argument, NULL, OPTION_FILTER + BY_PROCESS },
	{ "pid", required_argument, NULL, OPTION_FILTER + BY_PROCESS },
	{ "thread", required_argument, NULL, OPTION_FILTER + BY_THREAD },
	{ "tid", required_argument, NULL, OPTION_FILTER + BY_THREAD },
	{ "cpu", required_argument, NULL, OPTION_FILTER + BY_CPU },
	{ "channel", required_argument, NULL, OPTION_FILTER + BY_CHANNEL },
	{ "master", required_argument, NULL, OPTION_FILTER + BY_MASTER },
	{ "name", required_argument, NULL, OPTION_FILTER + BY_NAME },
	{ "type", required_argument, NULL, OPTION_FILTER + BY_TYPE },
	{ "console", required_argument, NULL, OPTION_FILTER + BY_CONSOLE },
	{ 0 },
};

static const char options_help[] =
	"FILE is a recording, a raw dump, an OpenCSD snapshot folder, or - for standard input.\n"
	"It may be compressed with zstd.\n"
	"\n"
	"Options:\n"
	"  -f, --format FORMAT     one of the command's formats; the first is the default\n"
	"  -o, --output OUT        where export writes\n"
	"      --color WHEN        auto, always or never\n"
	"      --input ENCODING    frames, stpv2 or stpv1, in place of detection\n"
	"      --id N              the STM's trace ID among frames\n"
	"      --protocol NAME     of other writers' channels: auto, none, basic, sys-t or ost\n"
	"      --collateral XML    SyS-T catalogs; may be repeated\n"
	"      --frequency HZ      of timestamps, where the capture does not say\n"
	"      --svd FILE          report: name registers from CMSIS-SVD; may be repeated\n"
	"      --no-fold           report: show each access of a polling loop\n"
	"\n"
	"Filters; repeat one to allow more:\n"
	"      --from T, --to T    in seconds as reports show them, or +T from the first event\n"
	"      --process PID|GLOB  also --pid\n"
	"      --thread TID|GLOB   also --tid\n"
	"      --cpu LIST, --channel LIST, --master LIST\n"
	"                          such as 0,2-3\n"
	"      --name GLOB         of a slice, instant or counter, or a log's format\n"
	"      --type TYPE         such as log or counter\n"
	"      --console NAME      one named console or channel\n";

static _Noreturn void show_help(void)
{
	printf("Usage: stmview COMMAND [OPTIONS] FILE\nReads captures of a System Trace Module.\n\n");
	printf("Commands and their formats:\n");
	for (const struct view *const *view = views; *view; view++)
		printf("  %-8s %-12s %s\n", (*view)->command, (*view)->format, (*view)->help);
	printf("\n%s", options_help);
	exit(0);
}

/* @words ends with NULL. */
static int choose(const char *option, const char *word, const char *const *words)
{
	char list[80] = "", *end = list;

	for (int i = 0; words[i]; i++) {
		if (!strcmp(word, words[i]))
			return i;
		end = stpcpy(stpcpy(end, i ? ", " : ""), words[i]);
	}
	usage_error("--%s takes one of %s, not '%s'", option, list, word);
}

static uint64_t parse_in_range(const char *option, const char *text, uint64_t most)
{
	uint64_t number;
	const char *end = parse_number(text, &number);

	if (!end || *end || !number || number > most)
		usage_error("--%s takes a number from 1 to %ju, not '%s'", option, (uintmax_t)most,
			    text);
	return number;
}

static void load_collateral(struct stmdecode_options *options, const char *path)
{
	static struct stmdecode_collateral *collateral;
	const char *error;

	collateral = must(collateral ?: stmdecode_collateral_new());
	error = stmdecode_collateral_load(collateral, path);
	if (error)
		fatal("%s: %s", path, error);
	options->collateral = collateral;
}

static void take_long_option(struct job *job, const struct option *option, const char *value)
{
	static const char *const encodings[] = { "auto", "frames", "stpv2", "stpv1", NULL };
	static const char *const protocols[] = { "auto", "none", "basic", "sys-t", "ost", NULL };
	static const char *const whens[] = { "never", "always", "auto", NULL };

	switch (option->val) {
	case OPTION_INPUT:
		job->options.encoding = choose(option->name, value, encodings);
		break;
	case OPTION_ID:
		job->options.trace_id = parse_in_range(option->name, value, FRAME_LAST_SOURCE_ID);
		break;
	case OPTION_PROTOCOL:
		job->options.protocol = choose(option->name, value, protocols);
		break;
	case OPTION_COLLATERAL:
		load_collateral(&job->options, value);
		break;
	case OPTION_FREQUENCY:
		job->options.frequency =
			parse_in_range(option->name, value, 100ULL * NS_PER_SECOND);
		break;
	case OPTION_COLOUR:
		if (strcmp(value, "auto"))
			job->colour = choose(option->name, value, whens);
		break;
	case OPTION_SVD:
		svd_load(value);
		job->has_svd = true;
		break;
	case OPTION_NO_FOLD:
		job->unfolded = true;
		break;
	default:
		filter_add(&job->filter, option->val - OPTION_FILTER, option->name, value);
	}
}

static const struct view *find_view(const char *command, const char *format)
{
	bool needs_format = !strcmp(command, "export");
	struct buffer formats = { 0 };

	for (const struct view *const *view = views; *view; view++) {
		if (strcmp((*view)->command, command))
			continue;
		if (format ? !strcmp((*view)->format, format) : !needs_format) {
			buffer_clear(&formats);
			return *view;
		}
		must_succeed(buffer_append(&formats, ", ", 2) &&
			     buffer_append(&formats, (*view)->format, strlen((*view)->format)));
	}
	if (!formats.size && !access(command, R_OK))
		usage_error("no command; try: stmview report %s", command);
	if (!formats.size)
		usage_error("unknown command '%s'; see stmview --help", command);
	usage_error("%s takes --format with one of %.*s", command, (int)formats.size - 2,
		    formats.bytes + 2);
}

static void check_combination(const struct job *job)
{
	bool exports = !strcmp(job->view->command, "export");

	if (exports && !job->out)
		usage_error("export needs -o OUT");
	if (!exports && job->out)
		usage_error("only export takes -o; %s writes to standard output",
			    job->view->command);
	if (job->filter.active && !job->view->event)
		usage_error("filters choose events, and %s --format %s has none",
			    job->view->command, job->view->format);
	if ((job->has_svd || job->unfolded) && strcmp(job->view->command, "report"))
		usage_error("only report takes --svd and --no-fold");
	if (job->options.trace_id && job->options.encoding > STMDECODE_FRAMES)
		usage_error("--id applies only to frames");
}

static bool wants_colour(void)
{
	const char *unwanted = getenv("NO_COLOR"), *terminal = getenv("TERM");

	return isatty(STDOUT_FILENO) && !(unwanted && *unwanted) &&
	       !(terminal && !strcmp(terminal, "dumb"));
}

void parse_arguments(struct job *job, int argc, char **argv)
{
	const char *format = NULL;
	int option, index;

	job->colour = wants_colour();
	while ((option = getopt_long(argc, argv, ":f:o:hV", long_options, &index)) != -1) {
		switch (option) {
		case 'f':
			format = optarg;
			break;
		case 'o':
			job->out = optarg;
			break;
		case 'h':
			show_help();
		case 'V':
			puts("stmview " STMTRACE_VERSION);
			exit(0);
		case ':':
			usage_error("%s needs a value", argv[optind - 1]);
		case '?':
			if (optopt && optopt < OPTION_INPUT)
				usage_error("unknown option '-%c'; see stmview --help", optopt);
			usage_error("unknown option '%s'; see stmview --help", argv[optind - 1]);
		default:
			take_long_option(job, &long_options[index], optarg);
		}
	}
	if (optind == argc)
		usage_error("no command; see stmview --help");
	if (!strcmp(argv[optind], "help"))
		show_help();
	job->view = find_view(argv[optind], format);
	if (argc - optind != 2)
		usage_error("%s takes one FILE, or - for standard input", job->view->command);
	job->path = argv[optind + 1];
	check_combination(job);
}
