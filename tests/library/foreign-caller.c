// SPDX-License-Identifier: MIT
/* Calls the library as another language does: by name, with no header, and from reused buffers. */
#include <dlfcn.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define CALL(name, result, ...) ((result(*)(__VA_ARGS__))dlsym(library, "stm_trace_" name))

int main(void)
{
	void *library = dlopen("libstmtrace.so.0", RTLD_NOW);
	void *own = CALL("channel_alloc", void *, const char *, unsigned int)("own", 0);
	static char text[1 << 15];

	for (int i = 0; i < 4; i++) {
		sprintf(text, "step %d", i % 2);
		CALL("begin", void, const char *)(text);
		CALL("counter", void, const char *, int64_t)(text, -5000000000 * i);
		CALL("end", void, void)();
	}
	errno = ENOENT;
	CALL("log", void, const char *, ...)("%d %.2s %.1f %lld %m", 1, "abc", 2.5, 1LL << 40);
	CALL("instant", void, const char *)("now");
	CALL("u16", void, uint16_t)(7);
	CALL("channel_begin", void, void *, const char *)(own, "slice");
	CALL("channel_log", void, void *, const char *, ...)(own, "%s", "100%");
	CALL("channel_instant", void, void *, const char *)(own, "now");
	CALL("channel_counter", void, void *, const char *, int64_t)(own, "level", 3);
	CALL("channel_end", void, void *)(own);

	/* 1.25 MiB of names, after which a known one still works. */
	for (int i = 0; i < 40; i++) {
		memset(text, 'A' + i, sizeof(text) - 1);
		CALL("instant", void, const char *)(text);
	}
	CALL("log", void, const char *, ...)(text, 1);
	CALL("instant", void, const char *)("now");
	return 0;
}
