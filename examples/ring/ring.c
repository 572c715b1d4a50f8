/* Passes a token round all ranks, and prints the mean time of one hop. */
#include <mpi.h>
#include <stdio.h>

enum { WARMUP = 10, LAPS = 1000 };

int main(int argc, char **argv)
{
    int rank = 0, ranks = 0, token = 0;
    double start = 0;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks < 2) {
        fputs("ring needs at least two ranks\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }

    const int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
    for (int lap = -WARMUP; lap < LAPS; lap++) {
        if (lap == 0)
            start = MPI_Wtime();
        if (rank == 0)
            MPI_Send(&token, 1, MPI_INT, next, 0, MPI_COMM_WORLD);
        MPI_Recv(&token, 1, MPI_INT, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank != 0)
            MPI_Send(&token, 1, MPI_INT, next, 0, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("hop %.3f us\n", (MPI_Wtime() - start) * 1e6 / LAPS / ranks);
    MPI_Finalize();
    return 0;
}
