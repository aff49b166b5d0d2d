// SPDX-License-Identifier: MIT
/*
 * Usage: relay SECONDS LOG NAME=VALUE... -- COUNT COMMAND... QEMU-COMMAND...
 *
 * Starts QEMU, with a socket to the board's init on descriptor 3 and its own
 * messages in LOG. Has init run COMMAND (COUNT words), and stands in for that
 * on the host: its streams, signals and exit status. Prints how the run ended
 * on descriptor 4: "exit STATUS", "silent", "died" or "signal NUMBER".
 */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "message.h"

enum {
	BOARD_FD = 3,
	OUTCOME_FD = 4
};

static struct message message;
static char **environment, **command;
static int command_words;
static int board;
static pid_t qemu;
static bool running, stdin_wanted, interrupted;

static void start_qemu(char **argv, const char *log)
{
	int pair[2];

	qemu = socketpair(AF_UNIX, SOCK_STREAM, 0, pair) ? -1 : fork();
	if (qemu < 0)
		err(EXIT_SIMULATOR, "cannot start QEMU");
	if (!qemu) {
		/* Ctrl-C is for COMMAND, and no QEMU outlives us. */
		setsid();
		prctl(PR_SET_PDEATHSIG, SIGTERM);
		close(pair[0]);
		dup2(pair[1], BOARD_FD);
		dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
		dup2(open(log, O_WRONLY | O_CREAT | O_APPEND, 0600), STDOUT_FILENO);
		dup2(STDOUT_FILENO, STDERR_FILENO);
		execvp(argv[0], argv);
		err(EXIT_SIMULATOR, "%s", argv[0]);
	}
	close(pair[1]);
	board = pair[0];
}

/* SIGTERM lets QEMU finish the probe's file. */
static _Noreturn void finish(const char *outcome, int number)
{
	int status;

	kill(qemu, SIGTERM);
	if (waitpid(qemu, &status, 0) < 0 || (status && !strcmp(outcome, "exit")))
		outcome = "died";
	dprintf(OUTCOME_FD, "%s %d\n", outcome, number);
	exit(0);
}

static void send_command(void)
{
	for (char **word = environment; strcmp(*word, "--"); word++)
		message_send(board, MESSAGE_ENVIRONMENT, *word, strlen(*word) + 1);
	for (int i = 0; i < command_words; i++)
		message_send(board, MESSAGE_ARGUMENT, command[i], strlen(command[i]) + 1);
	message_send(board, MESSAGE_RUN, "", 0);
	running = true;
}

static void serve_board(void)
{
	if (!message_receive(board, &message))
		finish("died", 0);
	switch (message.type) {
	case MESSAGE_HELLO:
		send_command();
		break;
	case MESSAGE_WANT_STDIN:
		stdin_wanted = true;
		break;
	case MESSAGE_STDOUT:
	case MESSAGE_STDERR:
		if (write_all(message.type == MESSAGE_STDOUT ? STDOUT_FILENO : STDERR_FILENO,
			      message.data, message.length))
			break;
		if (errno != EPIPE)
			warn("cannot pass the output on");
		finish("signal", SIGPIPE);
	case MESSAGE_EXIT:
		finish("exit", (uint8_t)message.data[0]);
	}
}

static void serve_stdin(void)
{
	ssize_t length = read(STDIN_FILENO, message.data, MESSAGE_CHUNK);

	if (length < 0 && (errno == EAGAIN || errno == EINTR))
		return;
	message_send(board, MESSAGE_STDIN, message.data, length < 0 ? 0 : length);
	stdin_wanted = false;
}

/* The first Ctrl-C goes to COMMAND. Anything more pulls the plug. */
static void serve_signal(int signals)
{
	struct signalfd_siginfo info;

	if (!read_all(signals, &info, sizeof(info)))
		err(EXIT_SIMULATOR, "signalfd");
	if (info.ssi_signo != SIGINT || !running || interrupted)
		finish("signal", info.ssi_signo);
	interrupted = true;
	message_send(board, MESSAGE_SIGNAL, &(uint8_t){ SIGINT }, 1);
}

static int catch_signals(void)
{
	sigset_t set;

	signal(SIGPIPE, SIG_IGN);
	signal(SIGTTIN, SIG_IGN); /* a background job's terminal reads as empty */
	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGHUP);
	sigprocmask(SIG_BLOCK, &set, NULL);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	return signalfd(-1, &set, 0);
}

int main(int argc, char **argv)
{
	int seconds, signals, i = 3;

	while (i < argc && strcmp(argv[i], "--"))
		i++;
	if (i + 2 >= argc)
		errx(EXIT_SIMULATOR, "only stmsim runs this");
	seconds = atoi(argv[1]);
	environment = &argv[3];
	command_words = atoi(argv[i + 1]);
	command = &argv[i + 2];
	start_qemu(command + command_words, argv[2]);
	signals = catch_signals();

	for (;;) {
		struct pollfd fds[] = {
			{ board, POLLIN, 0 },
			{ stdin_wanted ? STDIN_FILENO : -1, POLLIN, 0 },
			{ signals, POLLIN, 0 },
		};

		if (poll(fds, 3, seconds ? seconds * 1000 : -1) == 0)
			finish("silent", 0);
		if (fds[0].revents)
			serve_board();
		if (fds[1].revents)
			serve_stdin();
		if (fds[2].revents)
			serve_signal(signals);
	}
}
