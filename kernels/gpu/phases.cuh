// A kernel in phases, each a list of jobs that may read what all earlier phases have stored.
// Blocks draw the jobs' tickets in order, so a job only ever waits for blocks that are running already.
// Unlike a barrier across the grid, that holds however few of the blocks fit the device at once.
#pragma once

#include "reductions.cuh"

// The emulator defines this, to tell which accesses may race.
#ifndef ANNOUNCE_JOB
#define ANNOUNCE_JOB(ticket, first_of_phase)
#endif

// Every thread of every block must make the same calls.
class Phases {
   public:
    __device__ explicit Phases(Index* scratch) : scratch(scratch) { draw(); }

    // Calls work(job) for each of so many jobs, in some block.
    template <class Work>
    __device__ void run(Index jobs, Work work) {
        if (ticket < first + jobs) {
            wait();
            int done = 0;
            for (; ticket < first + jobs; draw(), ++done) {
                ANNOUNCE_JOB(ticket, first);
                work(ticket - first);
            }
            report(done);
        }
        first += jobs;
    }

    // For one thread of a job: the next place in a list that the jobs make together.
    __device__ Index enlist() const { return atomic_add(counter(LISTED), 1); }

    // Also delivers the length of the list, if one was made.
    __device__ void end(Index* length = nullptr) const {
        if (!is_last_block(scratch) || threadIdx.x != 0) return;
        if (length) *length = *static_cast<volatile Index*>(counter(LISTED));
        for (int name = DRAWN; name <= LISTED; ++name) *static_cast<volatile Index*>(counter(name)) = 0;
    }

   private:
    enum Counters { DRAWN = 1, DONE, LISTED };

    Index* const scratch;
    Index ticket, first = 0;  // The first ticket of the phase that is being run.

    __device__ Index* counter(int name) const { return scratch + blockIdx.y * SCRATCH_LENGTH + name; }

    __device__ void draw() {
        __shared__ Index drawn;
        __syncthreads();
        if (threadIdx.x == 0) drawn = atomic_add(counter(DRAWN), 1);
        __syncthreads();
        ticket = drawn;
    }

    // A fence costs as much as a small job, so a block reports all its jobs of a phase at once.
    __device__ void report(int done) const {
        if (threadIdx.x != 0) return;
        __threadfence();
        atomic_add(counter(DONE), done);
    }

    // No job starts before its phase, so the first jobs to be done are those of earlier phases.
    __device__ void wait() const {
        constexpr unsigned NAP_NANOSECONDS = 100;
        if (threadIdx.x == 0) {
            while (*static_cast<volatile Index*>(counter(DONE)) < first) __nanosleep(NAP_NANOSECONDS);
            __threadfence();
        }
        __syncthreads();
    }
};
