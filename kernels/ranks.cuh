// Quantiles of a bounded number of floats, found by one block.
#pragma once

#include "reductions.cuh"

// The finite value that has this share of the finite ones below it; 0 if there is none. None may be negative:
// such floats have the order of their bits, so it is found one byte at a time.
__device__ inline float quantile(const float* values, int count, float share) {
    constexpr int BYTE = 8, DIGITS = 1 << BYTE;
    int finite = 0;
    ROLLED for (int i : block_share(count)) finite += values[i] < infinity();
    finite = block_reduce(finite, Sum());

    unsigned found = 0;
    ROLLED for (int shift = 3 * BYTE, rank = int(share * finite); finite && shift >= 0; shift -= BYTE) {
        const int* counts = count_in_block(DIGITS, [&](Counter counter) {
            ROLLED for (int i : block_share(count)) {
                const unsigned leading = bits_of(values[i]) >> shift;
                if (leading / DIGITS == found) counter.add(leading % DIGITS);
            }
        });
        int digit = 0;
        while (rank >= counts[digit]) rank -= counts[digit++];
        found = found * DIGITS + digit;
    }
    return __uint_as_float(found);
}
