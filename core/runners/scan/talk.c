#include "runners/clock.h"
#include "runners/record.h"

#ifdef NSR_HAVE_MPI
#include "runners/scan/talk.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* At 10 Gb/s and more a message completes sooner than this, so only a slow link sees naps. */
#define POLL_SECONDS 1e-3
#define LONGEST_NAP 1e-3

void nsr_nap(double waited)
{
    nsr_sleep(MIN(waited / 32, LONGEST_NAP) + 1e-9);
}

bool nsr_talk_check(NsrTalk *talk, int mpi_status)
{
    if (mpi_status != MPI_SUCCESS)
        talk->failed = talk->refused = true;
    return !talk->failed;
}

bool nsr_talk_wait(NsrTalk *talk, MPI_Request *request)
{
    const double start = nsr_now();
    int done = 0;

    while (!talk->failed && nsr_talk_check(talk, MPI_Test(request, &done, MPI_STATUS_IGNORE)) && !done) {
        const double now = nsr_now();

        if (now > talk->deadline)
            talk->failed = true;
        else if (!talk->eager || now - start > POLL_SECONDS)
            nsr_nap(now - start);
    }
    return !talk->failed;
}

bool nsr_talk_swap(NsrTalk *talk, const void *mine, void *theirs, size_t size)
{
    MPI_Request sending = MPI_REQUEST_NULL, receiving = MPI_REQUEST_NULL;

    if (talk->failed)
        return false;

    char *boxes = nsr_alloc(2, size);
    if (theirs)
        nsr_talk_check(
            talk, MPI_Irecv(boxes, (int)size, MPI_BYTE, talk->peer, talk->tag, MPI_COMM_WORLD, &receiving));
    if (mine)
        nsr_talk_check(talk, MPI_Isend(memcpy(boxes + size, mine, size), (int)size, MPI_BYTE, talk->peer,
                                       talk->tag, MPI_COMM_WORLD, &sending));
    if (!nsr_talk_wait(talk, &sending) || !nsr_talk_wait(talk, &receiving))
        return false;
    if (theirs)
        memcpy(theirs, boxes, size);
    free(boxes);
    return true;
}

bool nsr_talk_send(NsrTalk *talk, const void *data, size_t size)
{
    return nsr_talk_swap(talk, data, NULL, size);
}

bool nsr_talk_receive(NsrTalk *talk, void *data, size_t size)
{
    return nsr_talk_swap(talk, NULL, data, size);
}

const char *nsr_talk_fault(const NsrTalk *talk)
{
    return talk->refused ? "MPI could not carry a message" : "hung";
}
#endif
