#include "runners/watchdog.h"

#include "runners/clock.h"

#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct Watch {
    struct Watch *next;
    pthread_t owner;
    double seconds, deadline;
    char step[256];
} Watch;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed;
static Watch *watches;

static const Watch *most_urgent(void)
{
    const Watch *urgent = watches;

    for (const Watch *watch = watches; watch; watch = watch->next)
        if (watch->deadline < urgent->deadline)
            urgent = watch;
    return urgent;
}

/* A thread and not a signal, so that it can speak while the step is stuck in the kernel. */
static void *keep_watch(void *unused)
{
    const Watch *urgent = NULL;

    (void)unused;
    pthread_mutex_lock(&lock);
    while (!(urgent = most_urgent()) || nsr_now() < urgent->deadline) {
        const struct timespec until = nsr_timespec(urgent ? urgent->deadline : 0);

        if (urgent)
            pthread_cond_timedwait(&changed, &lock, &until);
        else
            pthread_cond_wait(&changed, &lock);
    }
    nsr_fail(NSR_TIMEOUT, "%s did not finish in %.3g s", urgent->step, urgent->seconds);
    _exit(EXIT_FAILURE);
}

static void start_watchdog(void)
{
    pthread_condattr_t monotonic;
    pthread_t thread;
    sigset_t all, before;

    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&changed, &monotonic);
    pthread_condattr_destroy(&monotonic);

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int error = pthread_create(&thread, NULL, keep_watch, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error) {
        nsr_fail(NSR_RESOURCES, "cannot start the watchdog's thread: %s", strerror(error));
        _exit(EXIT_FAILURE);
    }
    pthread_detach(thread);
}

void nsr_watch(double seconds, const char *format, ...)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    Watch *watch = nsr_alloc(1, sizeof *watch);
    va_list arguments;

    pthread_once(&once, start_watchdog);
    nsr_watch_end();
    *watch = (Watch){.owner = pthread_self(), .seconds = seconds, .deadline = nsr_now() + seconds};
    va_start(arguments, format);
    vsnprintf(watch->step, sizeof watch->step, format, arguments);
    va_end(arguments);

    pthread_mutex_lock(&lock);
    watch->next = watches;
    watches = watch;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
}

void nsr_watch_end(void)
{
    pthread_mutex_lock(&lock);
    Watch **link = &watches;
    while (*link && !pthread_equal((*link)->owner, pthread_self()))
        link = &(*link)->next;

    Watch *own = *link;
    if (own)
        *link = own->next;
    pthread_mutex_unlock(&lock);
    free(own);
}
