// The part of CUDA C++ that the kernels may use, for g++. It is included ahead of every kernel file.
#pragma once

#include <math.h>

#include <utility>

#include "runtime.h"

#define __host__
#define __device__
#define __global__
// Blocks run one at a time, so a static is shared by exactly one block. Nothing else lives in .bss.
#define __shared__ static

#define threadIdx (emulator::thread_index())
#define blockIdx (emulator::block_index())
#define blockDim (emulator::block_size())
#define gridDim (emulator::grid_size())
#define __syncthreads() emulator::wait_for_block(__LINE__, false)
#define __syncthreads_or(vote) emulator::wait_for_block(__LINE__, vote)
// Blocks run one at a time and in one memory, so every store is seen at once.
#define __threadfence()

// Whatever a block waits for could only be done by another, and none is running.
#define __nanosleep(nanoseconds) (void(nanoseconds), emulator::fault("endless wait"))
#define ANNOUNCE_JOB(ticket, first_of_phase) emulator::announce_job(ticket, first_of_phase)

#define UNWATCHED __attribute__((no_sanitize_thread))

template <class T>
UNWATCHED T __shfl_down_sync(unsigned mask, T value, unsigned distance) {
    unsigned long long bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    bits = emulator::shuffle_down(mask, bits, distance);
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

// Integers only: the result of a float atomic depends on the order of the threads.
#define ATOMIC(name, T, updated)                       \
    UNWATCHED inline T name(T* address, T value) {     \
        emulator::announce_atomic(address, sizeof(T)); \
        const T old = *address;                        \
        *address = updated;                            \
        return old;                                    \
    }
#define ATOMICS(T)                                  \
    ATOMIC(atomicAdd, T, old + value)               \
    ATOMIC(atomicMin, T, value < old ? value : old) \
    ATOMIC(atomicMax, T, value > old ? value : old)
ATOMICS(int)
ATOMICS(unsigned)
ATOMICS(unsigned long long)
ATOMIC(atomicMin, long long, value < old ? value : old)
ATOMIC(atomicMax, long long, value > old ? value : old)

UNWATCHED inline unsigned long long atomicCAS(unsigned long long* address, unsigned long long expected,
                                              unsigned long long value) {
    emulator::announce_atomic(address, sizeof value);
    const unsigned long long old = *address;
    if (old == expected) *address = value;
    return old;
}

inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }

namespace emulator {

// Like the driver, a launch gets the address of each argument and reads it as the parameter's type.
template <class... Parameters, size_t... positions>
UNWATCHED void call(void (*kernel)(Parameters...), void** arguments, std::index_sequence<positions...>) {
    kernel(*static_cast<Parameters*>(arguments[positions])...);
}

template <class... Parameters>
UNWATCHED void call(void (*kernel)(Parameters...), void** arguments) {
    call(kernel, arguments, std::index_sequence_for<Parameters...>());
}

// What the compiler deduced about a parameter: 4 numbers, read by driver.py.
template <class T>
struct Description {
    static constexpr int is_pointer = 0, is_writable = 0, size = sizeof(T), is_float = 0;
};
template <>
struct Description<float> : Description<int> {
    static constexpr int is_float = 1;
};
template <>
struct Description<double> : Description<long long> {
    static constexpr int is_float = 1;
};
template <class T>
struct Description<T*> : Description<T> {
    static constexpr int is_pointer = 1, is_writable = 1;
};
template <class T>
struct Description<const T*> : Description<T> {
    static constexpr int is_pointer = 1;
};

template <class... Parameters>
UNWATCHED int describe(void (*)(Parameters...), int* out) {
    ((*out++ = Description<Parameters>::is_pointer, *out++ = Description<Parameters>::is_writable,
      *out++ = Description<Parameters>::size, *out++ = Description<Parameters>::is_float),
     ...);
    return sizeof...(Parameters);
}

}  // namespace emulator

#define EXPORTED extern "C" __attribute__((visibility("default"))) UNWATCHED

#define EXPORT_KERNEL(number, ...)                                                            \
    EXPORTED void call_##number(void** arguments) { emulator::call(__VA_ARGS__, arguments); } \
    EXPORTED int describe_##number(int* out) { return emulator::describe(__VA_ARGS__, out); }

extern char __bss_start[], _end[];
EXPORTED char* shared_begin() { return __bss_start; }
EXPORTED char* shared_end() { return _end; }
