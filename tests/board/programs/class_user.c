// SPDX-License-Identifier: MIT
/* Written for Linux's stm class: it knows nothing of stmtrace. */
#include <fcntl.h>
#include <linux/stm.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "check.h"

#define PORT_SIZE 256
#define GUARANTEED_DATA 0x18
#define GUARANTEED_DATA_TIMESTAMPED 0x10
#define GUARANTEED_FLAG 0x68

/* With an argument, it runs that command between its two messages. */
int main(int argc, char **argv)
{
	struct stp_policy_id *id = calloc(1, sizeof(*id) + sizeof("user"));
	int fd = open("/dev/stm0", O_RDWR);
	volatile char *ports;

	id->size = sizeof(*id) + sizeof("user");
	id->width = getpagesize() / PORT_SIZE;
	strcpy(id->id, "user");
	CHECK(fd >= 0 && !ioctl(fd, STP_POLICY_ID_SET, id));
	ports = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	CHECK(ports != MAP_FAILED);

	CHECK(write(fd, "by write()", 10) == 10);
	CHECK(argc < 2 || !system(argv[1]));
	*(volatile uint32_t *)(ports + PORT_SIZE + GUARANTEED_DATA_TIMESTAMPED) = 0x6d207962;
	*(volatile uint32_t *)(ports + PORT_SIZE + GUARANTEED_DATA) = 0x2170616d;
	ports[PORT_SIZE + GUARANTEED_FLAG] = 0;
	free(id);
	return 0;
}
