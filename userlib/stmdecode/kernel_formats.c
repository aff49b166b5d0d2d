// SPDX-License-Identifier: MIT
#include "kernel_formats.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_FORMAT_SIZE 65536
#define MAX_NAME 128
#define MAX_WIDTH_DIGITS 3
#define MAX_CONVERSIONS 128
#define MAX_PARSING_SECONDS 5
/* Of formats that crash or hang the parser, before it is given no more. */
#define MAX_FAILURES 8
/* About what libtraceevent allocates for each byte that it parses. */
#define PARSED_COST 16

struct formats {
	struct tep_handle *tep;
	struct map by_id;
	struct map strings; /* the pieces that have been seen, by their first address */
	unsigned int failures;
	bool in_use; /* libtraceevent has sized its table of strings, and would overrun it */
};

static char *resolve_function(void *decoder, unsigned long long *address, char **module)
{
	const struct symbol *symbol = symbols_find(decoder, *address);

	if (!symbol)
		return NULL;
	*address = symbol->address;
	*module = *symbol->module ? (char *)symbol->module : NULL;
	return (char *)symbol->name;
}

/* Makes sure of a parser, and counts @size bytes of text against the dictionary's bound. */
static bool make_room(struct stmdecode *d, struct formats *formats, size_t size)
{
	if (!formats->tep) {
		formats->tep = tep_alloc();
		if (!decoder_has_memory(d, formats->tep))
			return false;
		tep_set_loglevel(TEP_LOG_NONE);
		tep_set_file_bigendian(formats->tep, TEP_LITTLE_ENDIAN);
		tep_set_function_resolver(formats->tep, resolve_function, d);
	}
	if (d->dictionary.size + size * PARSED_COST > DICTIONARY_MIB << 20) {
		d->dictionary.full = true;
		return false;
	}
	d->dictionary.size += size * PARSED_COST;
	return true;
}

static bool is_small_constant(const struct tep_print_arg *argument, unsigned long long least)
{
	unsigned long long value;

	if (!argument || argument->type != TEP_PRINT_ATOM)
		return false;
	value = strtoull(argument->atom.atom, NULL, 0);
	return value >= least && value <= (least ? INT64_MAX : MAX_EVENT_SIZE / 8);
}

/* The entry must decide no divisor, index or length. */
static bool is_safe(const struct tep_print_arg *argument)
{
	const struct tep_print_arg_op *op;

	if (!argument)
		return false;
	switch (argument->type) {
	case TEP_PRINT_NULL:
	case TEP_PRINT_ATOM:
	case TEP_PRINT_FIELD:
	case TEP_PRINT_STRING:
	case TEP_PRINT_BITMASK:
	case TEP_PRINT_DYNAMIC_ARRAY_LEN:
		return true;
	case TEP_PRINT_FLAGS:
		return is_safe(argument->flags.field);
	case TEP_PRINT_SYMBOL:
		return is_safe(argument->symbol.field);
	case TEP_PRINT_TYPE:
		return is_safe(argument->typecast.item);
	case TEP_PRINT_OP:
		op = &argument->op;
		if (!op->op ||
		    (strchr("/%[", *op->op) && !is_small_constant(op->right, *op->op != '[')))
			return false;
		if (*op->op == '?' && (!op->right || op->right->type != TEP_PRINT_OP))
			return false;
		return is_safe(op->left) && is_safe(op->right);
	default:
		return false;
	}
}

static const char *skip_amount(const char *at)
{
	return at + MIN(strspn(at, "0123456789"), MAX_WIDTH_DIGITS);
}

/*
 * libtraceevent hands a conversion to printf as it stands, so "%ls" would read wide characters.
 * For one that it does not know, it prints a mark and takes the wrong arguments from there on.
 * Returns the end of a conversion that is neither, or NULL.
 */
static const char *skip_conversion(const char *at)
{
	static const char *const lengths[] = { "hh", "h", "ll", "l", "L", "z", "Z", "" };
	const char *const *length = lengths;

	if (*at == '%')
		return at + 1;
	at = skip_amount(at + strspn(at, "-#0"));
	if (*at == '.')
		at = skip_amount(at + 1);
	while (strncmp(at, *length, strlen(*length)))
		length++;
	at += strlen(*length);
	return strspn(at, **length ? "diouxX" : "diouxXsp") ? at + 1 : NULL;
}

static bool is_printable(const struct tep_event *event)
{
	const char *at = event->print_fmt.format;

	/* After a backslash, libtraceevent would see other conversions than these. */
	if (!at || event->flags & ~TEP_EVENT_FL_ISFTRACE || strstr(at, "\\%"))
		return false;
	for (size_t count = 0; (at = strchr(at, '%')); count++) {
		at = skip_conversion(at + 1);
		if (!at || count == MAX_CONVERSIONS)
			return false;
	}
	for (const struct tep_print_arg *each = event->print_fmt.args; each; each = each->next)
		if (!is_safe(each))
			return false;
	return true;
}

/* Exports use a field's name as an identifier. */
static bool is_identifier(const char *name)
{
	size_t length = 0;

	while (name && (isalnum((unsigned char)name[length]) || name[length] == '_'))
		length++;
	return length && length < MAX_NAME && !name[length];
}

static bool check_fields(struct event_format *format, const struct tep_format_field *first)
{
	for (const struct tep_format_field *field = first; field; field = field->next) {
		if (field->offset < 0 || field->offset > MAX_EVENT_SIZE || field->size < 0 ||
		    field->size > MAX_EVENT_SIZE || !is_identifier(field->name) ||
		    (field->flags & TEP_FIELD_IS_DYNAMIC && field->size != 4))
			return false;
		for (const struct tep_format_field *other = first; other != field;
		     other = other->next)
			if (!strcmp(other->name, field->name))
				return false;
		format->least_size = MAX(format->least_size, (size_t)field->offset + field->size);
	}
	return true;
}

/* libtraceevent finds every entry's format by what the first format says of this field. */
static bool has_usual_head(const char *text)
{
	const char *head = "format:\n\tfield:unsigned short common_type;\toffset:0;\tsize:2;";

	return !strncmp(text, head, strlen(head));
}

/* libtraceevent prints a long in the host's size, which loses the sign of a shorter one. */
static void shorten_longs(char *text)
{
	char *at = strstr(text, "\nprint fmt: ");

	while (at && (at = strchr(at, '%'))) {
		at += 1 + strspn(at + 1, "-+ #.0123456789");
		if (*at == '%')
			at++;
		else if ((*at == 'l' || *at == 'z') && (at[1] == 'd' || at[1] == 'i'))
			memmove(at, at + 1, strlen(at));
	}
}

/*
 * libtraceevent's parser crashes on some damaged formats, so a child process tries each first.
 * It answers through a pipe, as the program may reap its children itself.
 */
static bool can_be_parsed(struct tep_handle *tep, const char *system, const char *text)
{
	static const int fatal[] = { SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGALRM };
	bool parsed = false;
	int ends[2];
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		return false;
	child = fork();
	if (!child) {
		for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
			signal(fatal[i], SIG_DFL);
		prctl(PR_SET_DUMPABLE, 0);
		alarm(MAX_PARSING_SECONDS);
		tep_parse_event(tep, text, strlen(text), system);
		_exit(write(ends[1], "", 1) != 1);
	}
	close(ends[1]);
	if (child > 0) {
		parsed = TEMP_FAILURE_RETRY(read(ends[0], &(char){ 0 }, 1)) == 1;
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
	}
	close(ends[0]);
	return parsed;
}

static bool add_format(struct stmdecode *d, struct formats *formats, const char *system, char *text,
		       int long_size)
{
	struct event_format *format;
	struct tep_event *event = NULL;
	char name[MAX_NAME];
	unsigned int id;
	int head = 0;

	sscanf(text, "name: %127s ID: %5u %n", name, &id, &head);
	if (!head || !has_usual_head(text + head) || strlen(system) >= MAX_NAME)
		return false;
	if (map_get(&formats->by_id, id) || !make_room(d, formats, strlen(text)))
		return true;
	format = dictionary_add_entry(&d->dictionary, &formats->by_id, id,
				      sizeof(*format) + 2 * MAX_NAME);
	if (!format)
		return true;

	snprintf(format->name, 2 * MAX_NAME, "%s:%s", system, name);
	site_name(d, &format->site, format->name);
	tep_set_long_size(formats->tep, long_size);
	if (long_size == 4)
		shorten_longs(text);
	if (formats->failures >= MAX_FAILURES || !can_be_parsed(formats->tep, system, text)) {
		formats->failures++;
		return false;
	}
	/* If only the way to print it is beyond libtraceevent, there is still an event. */
	tep_parse_format(formats->tep, &event, text, strlen(text), system);
	if (!event || event->id != (int)id || !check_fields(format, event->format.common_fields) ||
	    !check_fields(format, event->format.fields))
		return false;
	format->event = event;
	format->printable = is_printable(event);
	return true;
}

/* Lines of: 0xADDRESS : "TEXT" */
static void add_strings(struct tep_handle *tep, char *lines)
{
	for (char *line; (line = strsep(&lines, "\n"));) {
		unsigned long long address = strtoull(line, &line, 16);
		int length = (int)strlen(line) - (int)strlen(" : \"\"");
		char padded[sizeof("\"x\\n\"")];

		if (length < 0 || strncmp(line, " : \"", 4) || line[strlen(line) - 1] != '"')
			continue;
		line += strlen(" : ");
		/* libtraceevent looks for a final \n to strip, even before the string's start. */
		if (length < 2) {
			sprintf(padded, "\"%.*s\\n\"", length, line + 1);
			line = padded;
		}
		tep_register_print_string(tep, line, address);
	}
}

static bool take_metadata(struct stmdecode *d, void *state, const struct record *record)
{
	struct formats *formats = state;
	bool taken = true;
	uint64_t key;
	char *text;

	if (record->size < 2 || record->size > MAX_FORMAT_SIZE)
		return false;
	text = calloc(1, record->size + 2);
	if (!decoder_has_memory(d, text))
		return true;
	memcpy(text, record->payload, record->size);

	if (STM_TRACE_TYPE(record->trailer) == STM_TRACE_EVENT_FORMAT) {
		taken = add_format(d, formats, text + 1, strchr(text + 1, '\0') + 1,
				   *text == 4 ? 4 : 8);
	} else if (!formats->in_use) {
		key = strtoull(text, NULL, 16);
		if (!map_get(&formats->strings, key) && make_room(d, formats, record->size) &&
		    dictionary_add_entry(&d->dictionary, &formats->strings, key, 1))
			add_strings(formats->tep, text);
	}
	free(text);
	return taken;
}

const struct event_format *formats_find(struct stmdecode *d, uint32_t id)
{
	struct formats *formats = sources_state(d, &formats_source);
	const struct event_format *format = formats ? map_get(&formats->by_id, id) : NULL;

	if (!format || !format->event)
		return NULL;
	formats->in_use = true;
	return format;
}

static void clear(void *state)
{
	struct formats *formats = state;

	tep_free(formats->tep);
	map_clear(&formats->by_id, NULL);
	map_clear(&formats->strings, NULL);
}

const struct source formats_source = {
	.name = STM_TRACE_EVENT_SOURCE,
	.first_record_type = STM_TRACE_EVENT_FORMAT,
	.last_record_type = STM_TRACE_EVENT_STRINGS,
	.state_size = sizeof(struct formats),
	.take_record = take_metadata,
	.clear = clear,
};
