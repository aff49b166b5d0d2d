// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include "memory_file.h"
#include "util.h"

void memory_file_open(struct memory_file *memory)
{
	memory->file = or_exit(open_memstream(&memory->bytes, &memory->size));
	memory_file_flush(memory);
}

void memory_file_flush(struct memory_file *memory)
{
	if (fflush(memory->file) || ferror(memory->file))
		out_of_memory();
}

void memory_file_close(struct memory_file *memory)
{
	if (memory->file)
		fclose(memory->file);
	free(memory->bytes);
	*memory = (struct memory_file){};
}
