// What per-pixel maths needs in order to compile both as CUDA and as plain C++. NVRTC has no std headers.
// That maths reads its inputs before it chooses between them, and has & and | for && and ||, wherever a
// branch would keep a CPU from vectorising the loop around it.
#pragma once

// ROLLED goes before a loop that would gain nothing from unrolling but compile time and registers.
// INDEPENDENT goes before one whose iterations do not depend on each other, and that a CPU should vectorise.
// UNROLLED goes before a short one that a CPU's compiler would leave rolled.
#ifdef __CUDACC__
#define PORTABLE __host__ __device__ inline
#define ROLLED _Pragma("unroll 1")
#define INDEPENDENT
#define UNROLLED
#else
#include <math.h>
#include <string.h>
#define PORTABLE inline
#define ROLLED
#define UNROLLED _Pragma("GCC unroll 27")
#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#endif
#endif

using Byte = unsigned char;
using Index = long long;

// Bounds for hot loops. GCC clamps to a variable in one instruction, and to a constant in several.
#ifdef NATIVE_BACKEND
__attribute__((used)) static float ZERO = 0, ONE = 1;
#else
[[maybe_unused]] constexpr float ZERO = 0, ONE = 1;
#endif

template <class T>
PORTABLE T lesser(T a, T b) {
    return b < a ? b : a;
}

template <class T>
PORTABLE T greater(T a, T b) {
    return b > a ? b : a;
}

// One instruction each, where a comparison and a choice are two. They differ only if `a` is NaN.
#ifdef __CUDA_ARCH__
PORTABLE float lesser(float a, float b) { return fminf(a, b); }
PORTABLE float greater(float a, float b) { return fmaxf(a, b); }
#endif

template <class T>
PORTABLE T clamp(T value, T low, T high) {
    return lesser(greater(value, low), high);
}

template <class T>
PORTABLE T square(T value) {
    return value * value;
}

// array[i]. GCC vectorises logic on a mask's items only if they come from a comparison.
template <class T>
PORTABLE T item(const T* array, Index i) {
    return array[i];
}

PORTABLE bool item(const bool* mask, Index i) { return reinterpret_cast<const Byte*>(mask)[i] != 0; }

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

// exp(-value), of a value that is not negative. A CPU's own function would keep the loop from vectorising.
template <class T>
PORTABLE T decay(T value) {
#ifdef NATIVE_BACKEND
    constexpr bool IS_FLOAT = sizeof(T) == sizeof(float);
    constexpr int MANTISSA_BITS = IS_FLOAT ? 23 : 52, DEGREE = IS_FLOAT ? 6 : 11;
    constexpr T LOG_OF_TWO = 0.6931471805599453, ROUNDER = 3ll << (MANTISSA_BITS - 1), NEGLIGIBLE = 80;
    using Bits = std::conditional_t<IS_FLOAT, unsigned, unsigned long long>;
    // The sum's last bits count the halvings. A Taylor series does the rest.
    const T rounded = value * (1 / LOG_OF_TWO) + ROUNDER, rest = (rounded - ROUNDER) * LOG_OF_TWO - value;
    T series = 1;
    UNROLLED for (int power = DEGREE; power > 0; --power) series = 1 + series * (rest * (T(1) / power));
    const Bits halved =
        __builtin_bit_cast(Bits, series) - (__builtin_bit_cast(Bits, rounded) << MANTISSA_BITS);
    return value < NEGLIGIBLE ? __builtin_bit_cast(T, halved) : 0;
#else
    return exp(-value);
#endif
}

PORTABLE float reciprocal_root(float value) {
#ifdef __CUDA_ARCH__
    return rsqrtf(value);
#else
    return 1 / sqrtf(value);
#endif
}
