#include "util/guard.h"

#include "util/words.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_GROUPS = 16384, MAX_COMMAND = 4 << 20, COMMAND_SECONDS = 60, PROBE_MS = 20 };

/* Shared memory, so that starting a child wakes nobody. Pages that are never written cost nothing. */
typedef struct {
    pid_t groups[MAX_GROUPS];
    /* Arguments for env(1), each ended by a NUL, then an empty one. */
    char commands[NS_GUARD_COMMANDS][MAX_COMMAND];
} Orders;

static Orders *orders;

void ns_kill_session(pid_t leader)
{
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);

    kill(-leader, SIGKILL);
    for (const char *name = NULL; processes && (name = g_dir_read_name(processes));) {
        const pid_t pid = (pid_t)g_ascii_strtoll(name, NULL, 10);

        if (pid > 0 && getsid(pid) == leader)
            kill(pid, SIGKILL);
    }
}

static gboolean signal_all(int number)
{
    gboolean any = FALSE;

    for (size_t i = 0; i < MAX_GROUPS; i++)
        any |= orders->groups[i] && kill(orders->groups[i], number) == 0;
    return any;
}

static void end_groups(void)
{
    signal_all(SIGTERM);
    /* They are not the guard's children, so it cannot wait for them. */
    for (int waited = 0; waited < NS_GRACE_MS && signal_all(0); waited += PROBE_MS)
        g_usleep(PROBE_MS * 1000);
    for (size_t i = 0; i < MAX_GROUPS; i++)
        if (orders->groups[i])
            ns_kill_session(orders->groups[i]);
}

static void run_command(const char *packed)
{
    GPtrArray *words = ns_words_new();

    ns_words_extend(words, (const char *[]){"/usr/bin/env", "-i", NULL});
    for (; *packed; packed += strlen(packed) + 1)
        ns_words_add(words, packed);

    g_auto(GStrv) argv = ns_words_end(words);
    const pid_t pid = fork();
    if (pid == 0) {
        alarm(COMMAND_SECONDS);
        execv(argv[0], argv);
        _exit(127);
    }
    waitpid(pid, NULL, 0);
}

static G_GNUC_NORETURN void guard(int lifeline)
{
    const int nothing = open("/dev/null", O_RDWR);
    char byte = 0;

    setsid();
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(nothing, fd);
    signal(SIGTERM, SIG_IGN);
    while (read(lifeline, &byte, 1) < 0 && errno == EINTR)
        continue;
    end_groups();
    for (int slot = 0; slot < NS_GUARD_COMMANDS; slot++)
        if (orders->commands[slot][0])
            run_command(orders->commands[slot]);
    _exit(0);
}

void ns_guard_start(void)
{
    int lifeline[2];

    if (orders || pipe2(lifeline, O_CLOEXEC) != 0)
        return;

    void *memory = mmap(NULL, sizeof *orders, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    orders = memory == MAP_FAILED ? NULL : memory;
    if (orders && fork() == 0) {
        close(lifeline[1]);
        guard(lifeline[0]);
    }
    close(lifeline[0]);
}

static void replace_group(pid_t from, pid_t to)
{
    for (size_t i = 0; orders && i < MAX_GROUPS; i++) {
        if (orders->groups[i] == from) {
            orders->groups[i] = to;
            return;
        }
    }
}

void ns_guard_watch(pid_t group)
{
    replace_group(0, group);
}

void ns_guard_forget(pid_t group)
{
    replace_group(group, 0);
}

static void pack(GString *packed, const char *const *words)
{
    for (; *words; words++)
        g_string_append_len(packed, *words, (gssize)strlen(*words) + 1);
}

void ns_guard_set(NsGuardCommand slot, const char *const *argv)
{
    if (!orders)
        return;

    char *command = orders->commands[slot];
    command[0] = '\0';
    if (!argv)
        return;

    g_autoptr(GString) packed = g_string_new(NULL);
    pack(packed, NS_WORDS(environ));
    pack(packed, argv);
    if (packed->len < MAX_COMMAND) {
        /* The first byte goes last, so that half a command is never run. */
        memcpy(command + 1, packed->str + 1, packed->len);
        __atomic_store_n(command, packed->str[0], __ATOMIC_RELEASE);
    }
}
