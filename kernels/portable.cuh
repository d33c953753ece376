// What per-pixel maths needs in order to compile both as CUDA and as plain C++. NVRTC has no std headers.
#pragma once

// ROLLED goes before a loop that would gain nothing from unrolling but compile time and registers.
#ifdef __CUDACC__
#define PORTABLE __host__ __device__ inline
#define ROLLED _Pragma("unroll 1")
#else
#include <math.h>
#include <string.h>
#define PORTABLE inline
#define ROLLED
#endif

using Byte = unsigned char;
using Index = long long;

template <class T>
PORTABLE T lesser(T a, T b) {
    return b < a ? b : a;
}

template <class T>
PORTABLE T greater(T a, T b) {
    return b > a ? b : a;
}

template <class T>
PORTABLE T clamp(T value, T low, T high) {
    return lesser(greater(value, low), high);
}

template <class T>
PORTABLE T square(T value) {
    return value * value;
}

PORTABLE float infinity() {
#ifdef __CUDA_ARCH__
    return __int_as_float(0x7f800000);
#else
    return INFINITY;
#endif
}

PORTABLE unsigned bits_of(float value) {
    unsigned bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

PORTABLE float reciprocal_root(float value) {
#ifdef __CUDA_ARCH__
    return rsqrtf(value);
#else
    return 1 / sqrtf(value);
#endif
}
