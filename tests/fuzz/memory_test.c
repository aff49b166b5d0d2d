// SPDX-License-Identifier: MIT
/* Each of the decoder's allocations fails in turn, over captures with every kind of record. */
#include "allocator.h"
#include "harness.h"
#include "script.h"

struct outcome {
	uint64_t digest; /* of the events */
	bool told; /* that something is missing */
};

static void take_event(void *context, const struct stmdecode_event *event)
{
	struct outcome *outcome = context;

	outcome->told |= event->loss && !strcmp(event->loss->cause, "limit");
	digest_number(&outcome->digest, event->type);
	digest_number(&outcome->digest, event->time);
	digest_number(&outcome->digest, event->value);
	digest_string(&outcome->digest, event->name);
	digest_string(&outcome->digest, event->writer ? event->writer->label : NULL);
	digest_bytes(&outcome->digest, event->text, event->text_size);
}

static struct outcome decode(const struct buffer *capture)
{
	struct outcome outcome = { 0 };
	struct stmdecode *d = stmdecode_new(
		&(struct stmdecode_options){ .event = take_event, .context = &outcome });

	if (!d)
		return (struct outcome){ .told = true };
	if (stmdecode_feed(d, capture->bytes, capture->size) || stmdecode_finish(d)) {
		assert_string_equal(stmdecode_error(d), "out of memory");
		outcome.told = true;
	}
	stmdecode_free(d);
	return outcome;
}

static void fail_each_allocation(struct input_bytes script)
{
	static unsigned int count;
	struct buffer capture = script_capture(script, NULL);
	struct outcome whole = decode(&capture), outcome;
	unsigned int nth = 0;

	assert_false(whole.told);
	count++;
	do {
		fail_allocation(++nth);
		outcome = decode(&capture);
		if (!outcome.told && outcome.digest != whole.digest)
			fail_msg("script %u changes in silence without allocation %u", count, nth);
	} while (fail_allocation(0));
	assert_true(nth > 10);
	buffer_clear(&capture);
}

TEST(a_failed_allocation_is_told_or_harmless)
{
	script_seeds(fail_each_allocation);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		a_failed_allocation_is_told_or_harmless) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
