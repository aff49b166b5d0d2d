// SPDX-License-Identifier: MIT
/*
 * Usage: stress-judge [EVENTS] <ledger
 * Judges recordings of selfcheck.h's events against what the board says was written.
 * Once EVENTS have been verified, it creates the file "enough". The ledger's lines are:
 *
 *   writer NUMBER LOWEST FIRST END LIMIT RETRIES
 *        its events from FIRST to before END are owed: their calls began and returned while
 *        recording. None may be below LOWEST or reach LIMIT. It began again RETRIES times
 *        after a jump or a kill, and only so many events may come twice.
 *   gap CAUSE     such a loss may be reported, and explains what is missing around it
 *   note CAUSE    such a loss may be reported, and explains nothing
 *   did WHAT      counted for the summary
 *   judge SIZE    ends a recording's lines, and its bytes follow
 *   probe         the same for one that is the last but one in the file "pads". The last only
 *                 pushes it out of the probe's buffer. The board waits until "unjudged" is gone.
 *
 * The latest recording is kept as "judged.stm", and its lines as "judged.txt".
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include <stmdecode.h>

#include "../board/verify.h"

#define MAX_WORDS 48
#define PIECE_SIZE (64 << 10)

struct words {
	char word[MAX_WORDS][32];
	uint64_t count[MAX_WORDS];
};

static struct {
	struct writer {
		__u32 lowest, first, end, limit, retries;
		__u32 next;
		unsigned long gaps; /* reported before its last event */
		unsigned int refusals; /* times that it was named as having no channel */
		unsigned int holes; /* runs of missing events that only a refusal can explain */
		__u32 first_hole;
		bool seen;
	} writers[WRITERS];
	struct words gap_causes, note_causes;
	unsigned long gaps, refusals;
	uint64_t slices, begins, ends;
	FILE *lines;
} recording;

static const char *const kind_names[] = { "thread",  "signal", "kthread", "owned", "softirq",
					  "hardirq", "nmi",    "write",	  "values" };
static struct words deeds, losses;
static uint64_t events, events_by_kind[WRITERS / WRITER_SIGNAL], missing, source_events, recordings;

#define wrong(format, ...) errx(1, "recording %" PRIu64 ": " format, recordings + 1, ##__VA_ARGS__)

static uint64_t *count_of(struct words *words, const char *word)
{
	for (int i = 0; i < MAX_WORDS; i++) {
		if (!words->word[i][0])
			snprintf(words->word[i], sizeof(words->word[i]), "%s", word);
		if (!strcmp(words->word[i], word))
			return &words->count[i];
	}
	errx(2, "too many kinds of '%s'", word);
}

static void wrong_event(const struct stmdecode_event *event, const char *fault)
{
	wrong("%s: %s '%.*s' %#" PRIx64 " by %s on channel %u at %" PRIu64 " ns", fault,
	      stmdecode_event_name(event->type), (int)event->text_size, event->text ?: "",
	      event->value, event->writer ? event->writer->label : "nobody", event->channel,
	      event->time);
}

static void note_refusal(const char *name)
{
	unsigned int number;

	if (sscanf(name, "w%u", &number) != 1 || number >= WRITERS)
		return;
	recording.refusals++;
	recording.writers[number].refusals++;
	if (WRITER_KIND(number) == WRITER_THREAD)
		recording.writers[WRITER_SIGNAL + number].refusals++;
}

static void take_loss(const struct stmdecode_event *event)
{
	const char *cause = event->loss->cause;

	++*count_of(&losses, cause);
	if (*count_of(&recording.note_causes, cause))
		return;
	if (!*count_of(&recording.gap_causes, cause))
		wrong_event(event, "nothing gave cause for this");
	if (!strcmp(cause, "no_channel"))
		note_refusal(event->writer->comm);
	else
		recording.gaps++;
}

/* The writer's events resume at @sequence. */
static void skip_to(struct writer *writer, __u32 sequence)
{
	__u32 from = MAX(writer->next, writer->first), to = MIN(sequence, writer->end);

	if (from >= to)
		return;
	missing += to - from;
	if (writer->gaps == recording.gaps && !writer->holes++)
		writer->first_hole = from;
}

/* A gap can take a name, or a thread's change of name. Another writer's is still wrong. */
static bool is_nameless(const struct stmdecode_event *event)
{
	return recording.gaps && (event->writer->kind == STMDECODE_WRITER_UNKNOWN ||
				  (event->type == STMDECODE_TEXT && event->writer->comm[0] != 'w'));
}

static void take_checked(const struct stmdecode_event *event)
{
	struct writer *writer;
	struct verified found;
	const char *fault = verify_content(event, &found);

	if (!fault && !is_nameless(event))
		fault = verify_writer(event, found.writer);
	if (fault)
		wrong_event(event, fault);

	writer = &recording.writers[found.writer];
	if (found.done || found.sequence < writer->lowest || found.sequence >= writer->limit)
		wrong_event(event, "not written during this recording");
	if (writer->seen && found.sequence < writer->next) {
		if (found.sequence != writer->next - 1 || !writer->retries--)
			wrong_event(event, "repeated or out of order");
		return;
	}
	skip_to(writer, found.sequence);
	writer->next = found.sequence + 1;
	writer->gaps = recording.gaps;
	writer->seen = true;
	events_by_kind[found.writer / WRITER_SIGNAL]++;
	events++;
	recording.slices += event->type == STMDECODE_LOG && found.sequence >= writer->first &&
			    found.sequence < writer->end &&
			    found.sequence % CHECK_KINDS == CHECK_SLICE;
}

static void take_event(void *context, const struct stmdecode_event *event)
{
	bool checked_slice = event->name && !strcmp(event->name, "checked slice");

	(void)context;
	switch (event->type) {
	case STMDECODE_LOSS:
		take_loss(event);
		break;
	case STMDECODE_BEGIN:
		recording.begins += checked_slice;
		source_events += !checked_slice;
		break;
	case STMDECODE_END:
		recording.ends += checked_slice || !event->name;
		break;
	case STMDECODE_CONSOLE:
	case STMDECODE_TRACE_EVENT:
	case STMDECODE_FUNCTION:
	case STMDECODE_MMIO:
		source_events++;
		break;
	default:
		take_checked(event);
	}
}

static void decode(size_t size)
{
	struct stmdecode *decoder =
		stmdecode_new(&(struct stmdecode_options){ .event = take_event });
	FILE *copy = fopen("judged.stm", "w");
	uint8_t *bytes = malloc(size);

	if (!decoder || !copy || !bytes || fread(bytes, 1, size, stdin) != size ||
	    fwrite(bytes, 1, size, copy) != size || fclose(copy))
		errx(2, "cannot take a recording of %zu bytes", size);
	for (size_t at = 0; at < size; at += PIECE_SIZE)
		if (!stmdecode_preview(decoder, bytes + at, MIN(size - at, PIECE_SIZE)))
			break;
	if (stmdecode_feed(decoder, bytes, size) || stmdecode_finish(decoder))
		wrong("%s", stmdecode_error(decoder));
	stmdecode_free(decoder);
	free(bytes);
}

static void take_event_from_pads(void *decoder, const struct stmdecode_event *event)
{
	if (stmdecode_summary(*(struct stmdecode **)decoder)->recordings % 2)
		take_event(NULL, event);
}

static void decode_pads(void)
{
	static struct stmdecode *decoder;
	static uint8_t piece[PIECE_SIZE];
	static off_t done;
	int pads = open("pads", O_RDWR);
	off_t end = lseek(pads, 0, SEEK_END);
	ssize_t size;

	decoder = decoder ?:
			    stmdecode_new(&(struct stmdecode_options){ .event = take_event_from_pads,
								       .context = &decoder });
	if (!decoder || end < 0 || unlink("unjudged"))
		err(2, "pads");
	/* A long run would fill the disk. */
	fallocate(pads, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, done);
	for (; done < end; done += size) {
		size = pread(pads, piece, MIN(PIECE_SIZE, end - done), done);
		if (size <= 0 || stmdecode_feed(decoder, piece, size))
			wrong("the pads cannot be read");
	}
	stmdecode_flush(decoder, UINT_MAX);
	close(pads);
}

static void judge_recording(void)
{
	for (int i = 0; i < WRITERS; i++) {
		struct writer *writer = &recording.writers[i];

		skip_to(writer, writer->end);
		/* A refusal is placed by the clock, which is too coarse to order it by. */
		if (writer->holes > writer->refusals)
			wrong("event %u of writer %d is missing, with no gap reported",
			      writer->first_hole, i);
	}
	if (!recording.gaps && !recording.refusals &&
	    MIN(recording.begins, recording.ends) < recording.slices)
		wrong("%" PRIu64 " slices, but %" PRIu64 " begins and %" PRIu64 " ends",
		      recording.slices, recording.begins, recording.ends);
	fclose(recording.lines);
	memset(&recording, 0, sizeof(recording));
	recordings++;
}

static void judge_file(size_t size)
{
	decode(size);
	judge_recording();
}

static void judge_pads(void)
{
	decode_pads();
	judge_recording();
}

static void take_line(const char *line)
{
	struct writer writer = { 0 };
	unsigned int number;
	char word[32];
	size_t size;

	recording.lines = recording.lines ?: fopen("judged.txt", "w");
	if (!recording.lines || fputs(line, recording.lines) < 0 || fflush(recording.lines))
		err(2, "judged.txt");
	if (sscanf(line, "writer %u %u %u %u %u %u", &number, &writer.lowest, &writer.first,
		   &writer.end, &writer.limit, &writer.retries) == 6 &&
	    number < WRITERS)
		recording.writers[number] = writer;
	else if (sscanf(line, "gap %31s", word) == 1)
		++*count_of(&recording.gap_causes, word);
	else if (sscanf(line, "note %31s", word) == 1)
		++*count_of(&recording.note_causes, word);
	else if (sscanf(line, "did %31s", word) == 1)
		++*count_of(&deeds, word);
	else if (sscanf(line, "judge %zu", &size) == 1)
		judge_file(size);
	else if (!strcmp(line, "probe\n"))
		judge_pads();
	else
		errx(2, "not a line of a ledger: %s", line);
}

static void print_words(const char *title, const struct words *words)
{
	printf("%s:", title);
	for (int i = 0; i < MAX_WORDS && words->count[i]; i++)
		printf(" %s=%" PRIu64, words->word[i], words->count[i]);
	putchar('\n');
}

int main(int argc, char **argv)
{
	uint64_t wanted = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;
	char line[512];

	while (fgets(line, sizeof(line), stdin)) {
		take_line(line);
		if (wanted && events >= wanted)
			close(creat("enough", 0644));
	}

	printf("%" PRIu64 " events verified in %" PRIu64 " recordings; %" PRIu64
	       " more fell in reported gaps\nwriters:",
	       events, recordings, missing);
	for (size_t i = 0; i < sizeof(kind_names) / sizeof(*kind_names); i++)
		printf(" %s=%" PRIu64, kind_names[i], events_by_kind[i]);
	printf(" (and %" PRIu64 " events of kernel sources)\n", source_events);
	print_words("done", &deeds);
	print_words("losses", &losses);
	if (events < MAX(wanted, 1))
		errx(1, "too few events");
	return 0;
}
