#include "runners/rdma/clocks.h"

#include "runners/rdma/builtins.h"
#include "runners/sysfs/file.h"
#include "runners/watchdog.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define RESTORE_SECONDS 30

/* From nvidia-smi(1). */
enum { NVIDIA_NO_PERMISSION = 4, NVIDIA_NO_GPU = 6, NVIDIA_NO_DRIVER = 9 };
enum { NOT_INSTALLED = -1, NOT_STARTED = 126 };

typedef struct {
    int status;
    char output[4096]; /* the start of stdout and stderr */
} Answer;

static void read_output(int fd, Answer *answer)
{
    char surplus[512];
    size_t used = 0;
    ssize_t length = 0;

    while ((length = read(fd, answer->output + used, sizeof answer->output - 1 - used)) > 0)
        used += (size_t)length;
    while (read(fd, surplus, sizeof surplus) > 0)
        continue;
}

static int start(const char *const *argv, int output, pid_t *child)
{
    posix_spawn_file_actions_t actions;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    const int error = posix_spawnp(child, argv[0], &actions, NULL, (char *const *)(uintptr_t)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static Answer ask(const char *tool, const char *first, const char *second)
{
    Answer answer = {.status = NOT_STARTED};
    int ends[2], status = 0;
    pid_t child = 0;
    int error = pipe2(ends, O_CLOEXEC) == 0 ? 0 : errno;

    if (error == 0) {
        error = start((const char *[]){tool, first, second, NULL}, ends[1], &child);
        close(ends[1]);
        read_output(ends[0], &answer);
        close(ends[0]);
    }
    if (error != 0)
        snprintf(answer.output, sizeof answer.output, "%s", strerror(error));
    if (error == ENOENT)
        answer.status = NOT_INSTALLED;
    if (error == 0 && waitpid(child, &status, 0) == child)
        answer.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return answer;
}

static int check(const Answer *answer, const char *tool, const char *action)
{
    const char *words = answer->output + strspn(answer->output, " \n=");

    if (answer->status == 0)
        return 0;
    return nsr_fail(NSR_RESOURCES, "%s cannot %s the GPU clocks (status %d%s): %.*s", tool, action,
                    answer->status, geteuid() == 0 ? "" : ", and it needs root", (int)strcspn(words, "\n"),
                    words);
}

/* One call sets all GPUs, and the driver holds each to what it can do. */
static int lock_nvidia(const Answer *tops)
{
    char megahertz[32];
    long top = 0;

    for (const char *line = tops->output; *line; line += strcspn(line, "\n"), line += *line != '\0') {
        const long value = strtol(line, NULL, 10);

        top = value > top ? value : top;
    }
    if (top == 0)
        return nsr_fail(NSR_RESOURCES, "nvidia-smi names no top clock to lock the GPUs at");
    snprintf(megahertz, sizeof megahertz, "%ld", top);

    const Answer answer = ask("nvidia-smi", "-lgc", megahertz);
    if (check(&answer, "nvidia-smi", "lock") != 0)
        return -1;
    nsr_note("the GPU clocks of %s were locked at %ld MHz", nsr_host(), top);
    return 0;
}

static bool has_no_nvidia_gpu(const Answer *answer)
{
    return answer->status == NOT_INSTALLED || answer->status == NVIDIA_NO_GPU ||
           answer->status == NVIDIA_NO_DRIVER;
}

int nsr_clocks_lock(void)
{
    Answer answer = ask("nvidia-smi", "--query-gpu=clocks.max.sm", "--format=csv,noheader,nounits");

    if (!has_no_nvidia_gpu(&answer))
        return check(&answer, "nvidia-smi", "read") == 0 ? lock_nvidia(&answer) : -1;
    answer = ask("rocm-smi", "--setperflevel", "high");
    if (answer.status == NOT_INSTALLED)
        return nsr_fail(NSR_ABSENT,
                        "cannot lock the GPU clocks: no nvidia-smi or rocm-smi in PATH sees a GPU");
    if (check(&answer, "rocm-smi", "lock") != 0)
        return -1;
    nsr_note("the GPUs of %s were held at their high performance level", nsr_host());
    return 0;
}

/* Where there is no GPU, or no permission, nothing can have been locked. */
int nsr_clocks_restore(void)
{
    Answer answer = ask("nvidia-smi", "-rgc", NULL);

    if (!has_no_nvidia_gpu(&answer))
        return answer.status == NVIDIA_NO_PERMISSION ? 0 : check(&answer, "nvidia-smi", "restore");
    answer = ask("rocm-smi", "--setperflevel", "auto");
    if (answer.status == NOT_INSTALLED || !nsr_sysfs_resolve("sys/module/amdgpu").text[0])
        return 0;
    return check(&answer, "rocm-smi", "restore");
}

int nsr_restore_clocks(NsrJob *job)
{
    (void)job;
    nsr_watch(RESTORE_SECONDS, "restoring the GPU clocks");
    return nsr_clocks_restore();
}
