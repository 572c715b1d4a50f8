/* talk.h: MPI messages between two ranks that give up at a deadline. It exists only with NSR_HAVE_MPI.
 *
 * MPI cannot take back a message that is under way. So after a failure the memory that it was given is never
 * used again, and the process must end without MPI_Finalize.
 */
#pragma once
#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    int peer; /* a rank */
    int tag;  /* this and the next */
    double deadline;
    bool eager; /* a timing depends on it, so it polls for a while before it naps */
    bool failed;
    bool refused; /* MPI itself reported the failure */
} NsrTalk;

/* Each returns false, and does nothing more, once the talk has failed. */
bool nsr_talk_wait(NsrTalk *talk, MPI_Request *request);
bool nsr_talk_check(NsrTalk *talk, int mpi_status);
bool nsr_talk_send(NsrTalk *talk, const void *data, size_t size);
bool nsr_talk_receive(NsrTalk *talk, void *data, size_t size);
bool nsr_talk_swap(NsrTalk *talk, const void *mine, void *theirs, size_t size); /* either may be NULL */

/* Returns why a talk failed, in a few words. */
const char *nsr_talk_fault(const NsrTalk *talk);

/* Gives the CPU away for a moment, which grows with the seconds that the caller has waited. */
void nsr_nap(double waited);
