// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>
#include "signals.h"
#include "util.h"

static int events[2];
static volatile sig_atomic_t end_requests;

static void note_signal(int number, siginfo_t *info, void *context)
{
	struct signal_event event = { number, info->si_code == SI_KERNEL && number != SIGHUP };
	int error = errno;

	(void)context;
	/* Caught so that write() fails instead. Ignoring them would pass on to COMMAND. */
	if (number == SIGPIPE || number == SIGXFSZ)
		return;
	if (number != SIGCHLD && number != SIGUSR1)
		end_requests++;
	if (write(events[1], &event, sizeof(event)) < 0)
		errno = error;
}

int signals_catch(void)
{
	static const int caught[] = { SIGINT,  SIGTERM, SIGHUP,	 SIGQUIT,
				      SIGUSR1, SIGCHLD, SIGPIPE, SIGXFSZ };
	struct sigaction action = { .sa_sigaction = note_signal,
				    .sa_flags = SA_SIGINFO | SA_NOCLDSTOP };
	struct sigaction before;

	if (pipe2(events, O_CLOEXEC | O_NONBLOCK))
		return fail("cannot make a pipe: %m");
	sigfillset(&action.sa_mask);
	for (size_t i = 0; i < ARRAY_SIZE(caught); i++) {
		sigaction(caught[i], NULL, &before);
		/* Respect nohup. */
		if (caught[i] != SIGHUP || before.sa_handler != SIG_IGN)
			sigaction(caught[i], &action, NULL);
	}
	return events[0];
}

bool signals_next(struct signal_event *event)
{
	return read(events[0], event, sizeof(*event)) == sizeof(*event);
}

bool signals_insist(void)
{
	return end_requests > 1;
}
