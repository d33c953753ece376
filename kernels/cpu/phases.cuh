// The phases of gpu/phases.cuh, for a kernel of one block.
#pragma once

#include "threads.cuh"

struct Phases {
    explicit Phases(Index*) {}

    template <class Work>
    void run(Index jobs, Work work) const {
        in_parallel(int(jobs), work);
    }

    void end() const {}
};
