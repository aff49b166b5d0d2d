// SPDX-License-Identifier: MIT
/* Call sites where C++ allows them and C does not. Makes no system call for any. */
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <stm_trace.h>

enum Colour {
	RED = 7
};

struct Scope {
	Scope()
	{
		stm_trace_begin("scope");
	}
	~Scope()
	{
		stm_trace_end();
	}
};

template <class T> void show(T value)
{
	stm_trace_log("size %zu value %d", sizeof(T), value);
}

inline void shared(float number)
{
	stm_trace_log("inline %.1f %s %p", number, "text", nullptr);
}

int main()
{
	stm_trace_instant("first");
	prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT);
	for (int i = 0; i < 2; i++) {
		Scope scope;
		auto lambda = [i] { stm_trace_counter("lambda", i); };

		show('A');
		show(true);
		show(RED);
		shared(1.5f);
		lambda();
	}
	syscall(SYS_exit, 0);
}
