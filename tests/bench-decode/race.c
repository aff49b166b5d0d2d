// SPDX-License-Identifier: MIT
/*
 * Usage: decode-race bare|frames FILE
 * Prints the MB/s of OpenCSD's packet processor, of our packets and of our events, each the best
 * of several turns in CPU time, with callbacks that only count.
 */
#include <errno.h>
#include <error.h>
#include <opencsd/c_api/opencsd_c_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <stmdecode.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#define TRACE_ID 0x10
#define MAX_BYTES (64 << 20)
#define TURNS 5

static uint8_t capture[MAX_BYTES];
static size_t size;
static bool framed;
static uint64_t counted;

static ocsd_datapath_resp_t count_theirs(const void *context, const ocsd_datapath_op_t op,
					 const ocsd_trc_index_t index, const void *packet)
{
	(void)context;
	(void)index;
	(void)packet;
	counted += op == OCSD_OP_DATA;
	return OCSD_RESP_CONT;
}

static void count_packets(void *context, const struct stmdecode_packet *packets, size_t count)
{
	(void)context;
	(void)packets;
	counted += count;
}

static void count_event(void *context, const struct stmdecode_event *event)
{
	(void)context;
	(void)event;
	counted++;
}

static void run_opencsd(void)
{
	ocsd_stm_cfg config = { .reg_tcsr = TRACE_ID << 16 | 7,
				.reg_feat3r = 127,
				.reg_devid = 65536 };
	dcd_tree_handle_t tree =
		ocsd_create_dcd_tree(framed ? OCSD_TRC_SRC_FRAME_FORMATTED : OCSD_TRC_SRC_SINGLE,
				     OCSD_DFRMTR_FRAME_MEM_ALIGN);
	unsigned char id;
	uint32_t used;

	if (ocsd_dt_create_decoder(tree, OCSD_BUILTIN_DCD_STM, OCSD_CREATE_FLG_PACKET_PROC, &config,
				   &id) ||
	    ocsd_dt_attach_packet_callback(tree, id, OCSD_C_API_CB_PKT_SINK, count_theirs, NULL) ||
	    !OCSD_DATA_RESP_IS_CONT(
		    ocsd_dt_process_data(tree, OCSD_OP_DATA, 0, size, capture, &used)))
		error(1, 0, "OpenCSD failed");
	ocsd_destroy_dcd_tree(tree);
}

static void run_ours(struct stmdecode_options options)
{
	struct stmdecode *decoder = stmdecode_new(&options);

	if (stmdecode_feed(decoder, capture, size) || stmdecode_finish(decoder))
		error(1, 0, "%s", stmdecode_error(decoder));
	stmdecode_free(decoder);
}

static void run_packets(void)
{
	run_ours((struct stmdecode_options){ .packets = count_packets });
}

static void run_events(void)
{
	run_ours((struct stmdecode_options){ .event = count_event });
}

static double cpu_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
	void (*const runners[])(void) = { run_opencsd, run_packets, run_events };
	FILE *file = argc == 3 ? fopen(argv[2], "r") : NULL;
	uint64_t counts[3];
	double best[3] = { 0 };

	if (!file)
		error(2, errno, "usage: decode-race bare|frames FILE");
	framed = !strcmp(argv[1], "frames");
	size = fread(capture, 1, sizeof(capture), file);
	for (int turn = 0; turn < 3 * TURNS; turn++) {
		double start = cpu_seconds(), rate;

		counted = 0;
		runners[turn % 3]();
		rate = size / 1e6 / (cpu_seconds() - start);
		best[turn % 3] = MAX(best[turn % 3], rate);
		counts[turn % 3] = counted;
	}
	if (counts[0] != counts[1])
		error(1, 0, "OpenCSD gave %ju packets, and we %ju", (uintmax_t)counts[0],
		      (uintmax_t)counts[1]);
	printf("%.0f %.0f %.0f\n", best[0], best[1], best[2]);
	return 0;
}
