/* Preloaded into MPI ranks, this flips one bit of one message that rank 1 receives, as a bad link would.
 * CORRUPT_MESSAGE says which, counting from 1. Only messages of MPI_CHAR or MPI_INT count. */
#include <mpi.h>
#include <stdlib.h>

static char *pending;

/* Returns the message's last byte if this is the one to spoil, else NULL. */
static char *victim(void *data, int count, MPI_Datatype type)
{
    static long seen;
    const char *chosen = getenv("CORRUPT_MESSAGE");
    int rank = 0, width = 0;

    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Type_size(type, &width);
    if (!chosen || rank != 1 || count == 0 || (type != MPI_CHAR && type != MPI_INT))
        return NULL;
    return ++seen == strtol(chosen, NULL, 10) ? (char *)data + count * width - 1 : NULL;
}

static int flip(int result, char *byte)
{
    if (byte)
        *byte ^= 0x10;
    return result;
}

int MPI_Recv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
             MPI_Status *status)
{
    return flip(PMPI_Recv(buf, count, datatype, source, tag, comm, status), victim(buf, count, datatype));
}

int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    char *byte = victim(buf, count, datatype);

    pending = byte ? byte : pending;
    return PMPI_Irecv(buf, count, datatype, source, tag, comm, request);
}

int MPI_Waitall(int count, MPI_Request array_of_requests[], MPI_Status *array_of_statuses)
{
    char *byte = pending;

    pending = NULL;
    return flip(PMPI_Waitall(count, array_of_requests, array_of_statuses), byte);
}

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    return flip(PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm),
                victim(recvbuf, count, datatype));
}

int MPI_Alltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount,
                 MPI_Datatype recvtype, MPI_Comm comm)
{
    return flip(PMPI_Alltoall(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm),
                victim(recvbuf, recvcount, recvtype));
}
