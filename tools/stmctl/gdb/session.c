// SPDX-License-Identifier: MIT
/* The connection, and the packets that are not about tracing. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include "session.h"
#include "target.h"

#define FEATURES                                                                             \
	"PacketSize=4000;QStartNoAckMode+;qXfer:features:read+;qXfer:traceframe-info:read+;" \
	"ConditionalTracepoints+;TracepointSource+;EnableDisableTracepoints+;tracenz+"
#define MONITOR_HELP "monitor module FILE.ko   prints commands that load that module's symbols\n"
#define NEVER_STOPS "the kernel keeps running: use trace and tstart, not breakpoints or stepping"

static void print_on_console(struct session *session, const char *text)
{
	for (size_t part; (part = MIN(strlen(text), PACKET_SIZE / 4)); text += part) {
		struct memory_file packet;

		memory_file_open(&packet);
		putc('O', packet.file);
		put_hex(packet.file, text, part);
		memory_file_flush(&packet);
		packet_send(session->out, packet.bytes, packet.size);
		memory_file_close(&packet);
	}
}

const char *session_transfer(struct session *session, const char *range,
			     struct memory_file *document)
{
	uint64_t offset, length;
	bool valid = take_field(&range, &offset, ',') && take_field(&range, &length, '\0');

	memory_file_flush(document);
	if (valid) {
		offset = MIN(offset, document->size);
		length = MIN(MIN(length, PACKET_SIZE / 2), document->size - offset);
		putc(offset + length < document->size ? 'm' : 'l', session->reply.file);
		fwrite(document->bytes + offset, 1, length, session->reply.file);
	}
	memory_file_close(document);
	return valid ? NULL : MALFORMED;
}

static const char *describe_target(struct session *session, const char *range)
{
	struct memory_file document;

	memory_file_open(&document);
	stmdecode_write_gdb_target(document.file, target.word_size, "");
	return session_transfer(session, range, &document);
}

static const char *give_offsets(struct session *session, const char *rest)
{
	(void)rest;
	if (target.slide)
		fprintf(session->reply.file, "TextSeg=%" PRIx64, target.image);
	return NULL;
}

static const char *end_acks(struct session *session, const char *rest)
{
	(void)rest;
	session->without_acks = true;
	return NULL;
}

static const char *leave(struct session *session, const char *rest)
{
	(void)rest;
	/* Before the answer, after which GDB may end this process. */
	target_close();
	session->ended = true;
	return NULL;
}

static const char *refuse_to_resume(struct session *session, const char *rest)
{
	(void)rest;
	print_on_console(session, NEVER_STOPS "\n");
	return NULL;
}

/* "dir/my-driver.ko.debug" is the module my_driver. */
static char *module_of(const char *path)
{
	const char *file = basename(path);
	char *name = format_text("%.*s", (int)strcspn(file, "."), file);

	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

static bool print_symbols_command(struct session *session, const char *path)
{
	char *module = module_of(path), *sections = target_module_sections(module);
	struct memory_file line;

	memory_file_open(&line);
	if (sections)
		stmdecode_write_gdb_module(line.file, path, sections);
	else
		say("no module '%s' is loaded", module);
	memory_file_flush(&line);
	print_on_console(session, line.bytes);
	memory_file_close(&line);
	free(module);
	free(sections);
	return sections;
}

static const char *monitor(struct session *session, const char *hex)
{
	char command[PACKET_SIZE / 2 + 1] = "";
	const char *at = command;
	bool done;

	if (!take_bytes(&hex, command, strlen(hex) / 2))
		return MALFORMED;
	if (take_text(&at, "module ")) {
		done = print_symbols_command(session, at + strspn(at, " "));
	} else {
		print_on_console(session, MONITOR_HELP);
		done = !*command || !strcmp(command, "help");
	}
	/* Here GDB knows an error only by its number. */
	fputs(done ? "OK" : "E02", session->reply.file);
	return NULL;
}

static const struct handler connection_handlers[] = {
	{ "qSupported", NULL, FEATURES },
	{ "qSupported:", NULL, FEATURES },
	{ "QStartNoAckMode", end_acks, "OK" },
	{ "qXfer:features:read:target.xml:", describe_target, NULL },
	{ "qOffsets", give_offsets, NULL },
	{ "qAttached", NULL, "1" },
	{ "qRcmd,", monitor, NULL },
	{ "?", NULL, "S05" },
	{ "H", NULL, "OK" },
	{ "D", leave, "OK" },
	{ "k", leave, NULL },
	{ "c", refuse_to_resume, "S00" },
	{ "C", refuse_to_resume, "S00" },
	{ "s", refuse_to_resume, "S00" },
	{ "S", refuse_to_resume, "S00" },
	/* Nothing is ever written. */
	{ "Z", NULL, "E01" },
	{ "G", NULL, "E01" },
	{ "P", NULL, "E01" },
	{ "M", NULL, "E01" },
	{ "X", NULL, "E01" },
	{}
};

static const struct handler *find_handler(const char **packet)
{
	const struct handler *lists[] = { connection_handlers, tracing_handlers,
					  inspection_handlers };

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		for (const struct handler *handler = lists[i]; handler->name; handler++) {
			size_t length = strlen(handler->name);
			bool prefix = length == 1 || strchr(":,", handler->name[length - 1]);

			if ((prefix || !strcmp(*packet, handler->name)) &&
			    take_text(packet, handler->name))
				return handler;
		}
	}
	return NULL;
}

static void answer(struct session *session, enum packet_event event)
{
	const char *rest = session->reader.payload, *error = NULL;
	const struct handler *handler = event == PACKET_READY ? find_handler(&rest) : NULL;
	struct memory_file *reply = &session->reply;

	memory_file_close(reply);
	memory_file_open(reply);
	if (event == PACKET_TOO_LONG)
		error = "the packet is too long";
	else if (handler && handler->answer)
		error = handler->answer(session, rest);
	if (error)
		fprintf(reply->file, "E.%s", error);
	else if (handler && handler->usual_reply)
		fputs(handler->usual_reply, reply->file);
	memory_file_flush(reply);
	packet_send(session->out, reply->bytes, reply->size);
}

bool session_feed(struct session *session, const char *bytes, size_t size)
{
	for (size_t i = 0; i < size && !session->ended; i++) {
		enum packet_event event = packet_take(&session->reader, bytes[i]);

		if (event == PACKET_NONE)
			continue;
		if (event == PACKET_RESEND) {
			if (!session->without_acks)
				packet_send(session->out, session->reply.bytes,
					    session->reply.size);
			continue;
		}
		if (!session->without_acks) {
			putc(event == PACKET_DAMAGED ? '-' : '+', session->out);
			fflush(session->out);
		}
		if (event != PACKET_DAMAGED)
			answer(session, event);
	}
	return !session->ended;
}

struct session *session_new(FILE *out)
{
	struct session *session = allocate(sizeof(*session));

	*session = (struct session){ .out = out };
	definitions_reset(&session->definitions);
	definitions_add_built_in(&session->definitions);
	return session;
}

void session_free(struct session *session)
{
	definitions_free(&session->definitions);
	frames_close(&session->frames);
	memory_file_close(&session->reply);
	free(session);
}
