// SPDX-License-Identifier: MIT
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include "capture.h"
#include "rescuer.h"

#define ORPHANED SIGRTMIN

static int rescue(struct recorder *recorder, pid_t parent, int starting)
{
	sigset_t signals;

	/* Whatever ends the recorder, its group or all of its name must spare this. */
	sigfillset(&signals);
	sigprocmask(SIG_SETMASK, &signals, NULL);
	setsid();
	/* The recorder's file alone holds the recording, so that its death stops tracing. */
	device_close(&recorder->device);

	prctl(PR_SET_NAME, "stmctl-rescuer");
	prctl(PR_SET_PDEATHSIG, ORPHANED);
	close(starting);
	while (getppid() == parent)
		sigwaitinfo(&signals, NULL);

	/* An unbound device has no more names to give, but the sink has its trace. */
	device_open(&recorder->device);
	say("the recorder was killed: saving what the sink holds");
	sources_stop(&recorder->device);
	return recorder_finish_stopped(recorder);
}

pid_t rescuer_start(struct recorder *recorder)
{
	pid_t parent = getpid(), rescuer = -1;
	int starting[2];

	if (recorder->capture != &buffer_capture || undo_make_others_wait(&recorder->undo, true))
		return 0;
	if (!pipe(starting)) {
		rescuer = fork();
		if (!rescuer)
			_exit(rescue(recorder, parent, starting[1]) ? EXIT_FAILURE : EXIT_SUCCESS);
		/* The pipe closes once the rescuer has let go of the device. */
		close(starting[1]);
		TEMP_FAILURE_RETRY(read(starting[0], &(char){ 0 }, 1));
		close(starting[0]);
	}
	if (rescuer < 0)
		say("nothing will be saved if the recorder is killed: %m");
	return rescuer < 0 ? 0 : rescuer;
}

void rescuer_dismiss(struct recorder *recorder, pid_t rescuer)
{
	if (rescuer) {
		kill(rescuer, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(rescuer, NULL, 0));
	}
	undo_make_others_wait(&recorder->undo, false);
}
