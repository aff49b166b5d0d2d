// SPDX-License-Identifier: MIT
/*
 * The board's first process. It runs /etc/before, COMMAND and /etc/after with
 * pipes for their streams, and carries those to the relay on the host.
 */
#include <err.h>
#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "message.h"

enum {
	READ_END,
	WRITE_END
};

static int host, children;
static int in[2], out[2], errors[2];
static struct message received;
static struct message input; /* what COMMAND has yet to take */
static size_t input_taken;

static int open_host(void)
{
	glob_t ports;
	int fd;

	/* The port appears, and connects, some time after its driver starts. */
	while (glob("/dev/vport*", 0, NULL, &ports))
		usleep(1000);
	while ((fd = open(ports.gl_pathv[0], O_RDWR | O_CLOEXEC)) < 0 && errno == ENXIO)
		usleep(1000);
	if (fd < 0 || !message_send(fd, MESSAGE_HELLO, "", 0))
		err(1, "%s", ports.gl_pathv[0]);
	return fd;
}

static void receive(void)
{
	if (!message_receive(host, &received))
		errx(1, "the host has gone");
}

static char **receive_command(void)
{
	char **argv = NULL;
	size_t argc = 0;

	for (receive(); received.type != MESSAGE_RUN; receive()) {
		char *text = strdup(received.data);

		argv = reallocarray(argv, argc + 2, sizeof(*argv));
		if (!text || !argv)
			err(1, "arguments");
		if (received.type == MESSAGE_ENVIRONMENT)
			putenv(text);
		else
			argv[argc++] = text;
		argv[argc] = NULL;
	}
	return argv;
}

static pid_t spawn(char **argv, int stdin_fd, int stdout_fd)
{
	pid_t pid = fork();
	sigset_t none;

	if (pid < 0)
		err(1, "fork");
	if (pid)
		return pid;
	setsid();
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	dup2(stdin_fd, STDIN_FILENO);
	dup2(stdout_fd, STDOUT_FILENO);
	dup2(errors[WRITE_END], STDERR_FILENO);
	execvp(argv[0], argv);
	program_invocation_short_name = "stmsim";
	if (errno == ENOENT && strchr(argv[0], '/'))
		err(EXIT_NOT_FOUND, "%s (the board sees only the current folder)", argv[0]);
	err(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "%s", argv[0]);
}

/* Sends what the pipe holds now: a process left behind may never stop. */
static void forward(int fd, enum message_type type)
{
	static char buffer[MESSAGE_CHUNK];
	int waiting = 0;

	ioctl(fd, FIONREAD, &waiting);
	while (waiting > 0) {
		ssize_t length = read(fd, buffer, sizeof(buffer));

		if (length <= 0 || !message_send(host, type, buffer, length))
			err(1, "output");
		waiting -= length;
	}
}

static void serve_host(pid_t child)
{
	receive();
	if (received.type == MESSAGE_SIGNAL) {
		kill(-child, received.data[0]);
	} else if (received.length) {
		memcpy(&input, &received, MESSAGE_HEADER + received.length);
		input_taken = 0;
	} else {
		close(in[WRITE_END]);
	}
}

static void feed_input(void)
{
	ssize_t n = write(in[WRITE_END], input.data + input_taken, input.length - input_taken);

	if (n > 0)
		input_taken += n;
	if (input_taken == input.length)
		message_send(host, MESSAGE_WANT_STDIN, "", 0);
}

/* Reaps orphans too. Returns child's status as a shell would, or -1. */
static int reap(pid_t child)
{
	struct signalfd_siginfo info;
	int status, result = -1;
	pid_t pid;

	read_all(children, &info, sizeof(info));
	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		if (pid == child)
			result = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	}
	return result;
}

static int wait_for(pid_t child)
{
	int status = -1;

	while (status < 0) {
		struct pollfd fds[] = {
			{ host, POLLIN, 0 },
			{ input_taken < input.length ? in[WRITE_END] : -1, POLLOUT, 0 },
			{ children, POLLIN, 0 },
			{ out[READ_END], POLLIN, 0 },
			{ errors[READ_END], POLLIN, 0 },
		};

		poll(fds, 5, -1);
		if (fds[0].revents)
			serve_host(child);
		if (fds[1].revents)
			feed_input();
		if (fds[2].revents)
			status = reap(child);
		forward(out[READ_END], MESSAGE_STDOUT);
		forward(errors[READ_END], MESSAGE_STDERR);
	}
	return status;
}

/* Standard input and output are COMMAND's alone. */
static bool run_script(char *path)
{
	int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);

	return wait_for(spawn((char *[]){ path, NULL }, nothing, errors[WRITE_END])) == 0;
}

static uint8_t run(char **command)
{
	int status;

	if (!run_script("/etc/before"))
		return EXIT_SIMULATOR;
	if (chdir(getenv("STMSIM_FOLDER")))
		err(1, "the shared folder");
	message_send(host, MESSAGE_WANT_STDIN, "", 0);
	status = wait_for(spawn(command, in[READ_END], out[WRITE_END]));
	return run_script("/etc/after") ? status : EXIT_SIMULATOR;
}

int main(void)
{
	sigset_t set;
	uint8_t status;

	if (mount("dev", "/dev", "devtmpfs", 0, NULL) || pipe2(in, O_CLOEXEC) ||
	    pipe2(out, O_CLOEXEC) || pipe2(errors, O_CLOEXEC))
		err(1, "start-up");
	fcntl(in[WRITE_END], F_SETFL, O_NONBLOCK);
	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	sigprocmask(SIG_BLOCK, &set, NULL);
	children = signalfd(-1, &set, SFD_CLOEXEC);
	/* Output keeps flowing however busy the board is. */
	sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &(struct sched_param){ 99 });

	host = open_host();
	status = run(receive_command());
	message_send(host, MESSAGE_EXIT, &status, 1);
	for (;;)
		pause();
}
