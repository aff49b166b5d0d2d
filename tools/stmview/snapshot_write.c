// SPDX-License-Identifier: MIT
/* A snapshot folder, as OpenCSD and Arm's debuggers read it. */
#include "export.h"

#define TCSR_ENABLED 0x7 /* with timestamps and sync */
/* Readers insist on an ID, even for bytes that are in no frame. */
#define STAND_IN_ID 0x10

static struct output *trace;

static void take_trace(void *context, const uint8_t *bytes, size_t size)
{
	const struct job *job = context;

	if (stmdecode_summary(job->decoder)->encoding == STMDECODE_STPV1)
		fatal("%s: a snapshot cannot hold STPv1, which CoreSight tools do not read",
		      job->name);
	output_bytes(trace, bytes, size);
}

static void begin(const struct job *job)
{
	export_begin_folder(job);
	trace = export_add_to_folder("trace.bin");
}

static void end(const struct job *job)
{
	const struct stmdecode_summary *summary = stmdecode_summary(job->decoder);

	output_printf(export_add_to_folder("snapshot.ini"),
		      "[snapshot]\nversion=1.0\n\n[device_list]\ndevice0=stm.ini\n\n"
		      "[trace]\nmetadata=trace.ini\n");
	output_printf(export_add_to_folder("stm.ini"),
		      "[device]\nname=STM_0\nclass=trace_source\ntype=STM\n\n"
		      "[regs]\nSTMTCSR(0x3A0)=0x%08X\n",
		      (summary->trace_id ?: STAND_IN_ID) << 16 | TCSR_ENABLED);
	output_printf(export_add_to_folder("trace.ini"),
		      "[trace_buffers]\nbuffers=buffer0\n\n"
		      "[buffer0]\nname=SINK\nfile=trace.bin\nformat=%s\n\n"
		      "[source_buffers]\nSTM_0=SINK\n",
		      summary->encoding == STMDECODE_FRAMES ? "coresight" : "source_data");
	export_finish(job);
}

const struct view snapshot_view = {
	.command = "export",
	.format = "snapshot",
	.help = "a folder for OpenCSD and other CoreSight tools",
	.begin = begin,
	.end = end,
	.trace = take_trace,
};
