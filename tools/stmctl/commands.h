/* SPDX-License-Identifier: MIT */
/* Each takes its own name as argv[0], and returns an exit status. */
#ifndef STMCTL_COMMANDS_H
#define STMCTL_COMMANDS_H

int command_record(int argc, char **argv);
int command_start(int argc, char **argv);
int command_stop(int argc, char **argv);
int command_status(int argc, char **argv);
int command_set(int argc, char **argv);
int command_pipe(int argc, char **argv);
int command_gdbserver(int argc, char **argv);
int command_bench(int argc, char **argv);
int command_doctor(int argc, char **argv);

#endif
