/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "qemu/osdep.h"
#include "qemu/error-report.h"
#include "qapi/error.h"
#include "compat.h"
#include "probe.h"

static G_NORETURN void probe_failed(Probe *p)
{
    error_report("cannot write %s: %s", p->path, strerror(errno));
    _exit(EXIT_FAILURE);
}

static void probe_close(Notifier *notifier, void *unused)
{
    Probe *p = container_of(notifier, Probe, exit);

    p->run_out(p->opaque);
    if (fflush(p->file)) {
        probe_failed(p);
    }
}

bool probe_open(Probe *p, void (*run_out)(void *), void *opaque, Error **errp)
{
    if (!p->path) {
        return true;
    }
    p->file = fopen(p->path, "wb");
    if (!p->file) {
        error_setg_file_open(errp, errno, p->path);
        return false;
    }
    p->run_out = run_out;
    p->opaque = opaque;
    p->exit.notify = probe_close;
    qemu_add_exit_notifier(&p->exit);
    return true;
}

void probe_write(Probe *p, const uint8_t *bytes, size_t length)
{
    if (p->file && fwrite_unlocked(bytes, 1, length, p->file) != length) {
        probe_failed(p);
    }
}
