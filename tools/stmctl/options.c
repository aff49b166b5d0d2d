// SPDX-License-Identifier: MIT
#include <assert.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "options.h"
#include "util.h"

#define MAX_OPTIONS 128
#define FIRST_LONG_ONLY 256
#define HELP_COLUMN 28

/* A command line as getopt_long() wants it. */
struct parser {
	struct option options[MAX_OPTIONS + 2];
	const struct option_spec *specs[MAX_OPTIONS];
	void *targets[MAX_OPTIONS];
	char letters[3 * MAX_OPTIONS + 4];
	unsigned int count;
};

int option_flag(void *target, const char *value)
{
	(void)value;
	*(bool *)target = true;
	return 0;
}

int option_text(void *target, const char *value)
{
	*(const char **)target = value;
	return 0;
}

void options_add(struct command_line *line, const struct option_spec *specs, void *object)
{
	assert(line->group_count < ARRAY_SIZE(line->groups));
	line->groups[line->group_count].specs = specs;
	line->groups[line->group_count++].object = object;
}

static int argument_kind(const struct option_spec *spec)
{
	if (!spec->argument)
		return no_argument;
	return spec->argument[0] == '[' ? optional_argument : required_argument;
}

static void parser_add(struct parser *parser, const struct option_spec *spec, char *object)
{
	unsigned int index = parser->count++;
	int kind = argument_kind(spec);

	assert(index < MAX_OPTIONS);
	parser->specs[index] = spec;
	parser->targets[index] = object + spec->offset;
	parser->options[index] = (struct option){ spec->name, kind, NULL,
						  spec->letter ?: FIRST_LONG_ONLY + (int)index };
	if (spec->letter)
		sprintf(strchr(parser->letters, '\0'), "%c%.*s", spec->letter, kind, "::");
}

static void print_option(const struct option_spec *spec)
{
	int width = spec->letter ? printf("  -%c, ", spec->letter) : printf("      ");

	width += printf("--%s", spec->name);
	if (argument_kind(spec) == optional_argument)
		width += printf("[=%s", spec->argument + 1);
	else if (spec->argument)
		width += printf(" %s", spec->argument);
	printf("%*s %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", spec->help);
}

static void print_help(const struct command_line *line, const struct parser *parser)
{
	printf("Usage: stmctl %s\n\n%s\n\nOptions:\n", line->usage, line->description);
	for (unsigned int i = 0; i < parser->count; i++)
		print_option(parser->specs[i]);
	print_option(&(struct option_spec){ "help", .help = "show this", .letter = 'h' });
	if (line->more_help)
		line->more_help();
}

static int parser_set(const struct parser *parser, int value)
{
	unsigned int i = 0;

	while (parser->options[i].val != value)
		i++;
	return parser->specs[i]->set(parser->targets[i], optarg);
}

char **options_parse(const struct command_line *line, int argc, char **argv)
{
	struct parser parser = { .letters = "+:h" };

	for (unsigned int i = 0; i < line->group_count; i++)
		for (const struct option_spec *spec = line->groups[i].specs; spec->name; spec++)
			parser_add(&parser, spec, line->groups[i].object);
	parser.options[parser.count] = (struct option){ "help", no_argument, NULL, 'h' };

	for (;;) {
		const char *word = argv[optind];
		int value = getopt_long(argc, argv, parser.letters, parser.options, NULL);

		if (value == -1)
			return argv + optind;
		if (value == 'h') {
			print_help(line, &parser);
			exit(EXIT_SUCCESS);
		}
		if (value == ':')
			say("%s needs a value", word);
		else if (value == '?')
			say("unknown option %s (see stmctl %s --help)", word, argv[0]);
		else if (!parser_set(&parser, value))
			continue;
		exit(EXIT_USAGE);
	}
}

void options_parse_no_operands(const struct command_line *line, int argc, char **argv)
{
	char **operands = options_parse(line, argc, argv);

	if (*operands) {
		say("%s takes only options, not '%s'", argv[0], *operands);
		exit(EXIT_USAGE);
	}
}
