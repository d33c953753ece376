// Defines the function KERNEL_LIST, with every kernel compiled for the instruction set INSTRUCTIONS.

// Standard headers come first, and all else is private to the file, or the linker might hand code for one
// instruction set to another.
#include <math.h>
#include <string.h>

#include <type_traits>
#include <utility>

#include "allocation.h"
#include "launch.h"
#include "pool.h"

#define NATIVE_BACKEND
#define PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define COMPILE_FOR(features) \
    PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#else
#define COMPILE_FOR(features) PRAGMA(GCC target(features))
#endif

#ifdef INSTRUCTIONS
COMPILE_FOR(INSTRUCTIONS)
#endif

namespace {

// clang-format off
#include "threads.cuh"
#include "../components.cu"
#include "../contrasts.cu"
#include "../densities.cu"
#include "../forces.cu"
#include "../gaussians.cu"
#include "../geodesics.cu"
#include "../grids.cu"
#include "../images.cu"
#include "../level_sets.cu"
#include "../objects.cu"
#include "../regions.cu"
#include "../solvers.cu"
#include "../windows.cu"
#include "../cpu/boxes.cu"
#include "../cpu/distances.cu"
#include "../cpu/lattices.cu"
#include "../cpu/relaxation.cu"
#include "../cpu/sums.cu"
#include "../cpu/tiles.cu"
// clang-format on

template <class T>
T unpacked(Argument argument) {
    T value;
    memcpy(&value, std::is_pointer_v<T> ? &argument.data : argument.data, sizeof value);
    return value;
}

template <auto KERNEL>
struct Binding;

template <class... T, void (*KERNEL)(T...)>
struct Binding<KERNEL> {
    static constexpr Parameter PARAMETERS[] = {
        {std::is_pointer_v<T>, std::is_pointer_v<T> && !std::is_const_v<std::remove_pointer_t<T>>,
         sizeof(std::remove_pointer_t<T>)}...};

    template <size_t... AT>
    static void call(const Launch& launch, std::index_sequence<AT...>) {
        KERNEL(unpacked<T>(launch.arguments[AT])...);
    }

    static void run_block(void* context, int block) {
        const Launch& launch = *static_cast<const Launch*>(context);
        enter_block(launch, block);
        call(launch, std::index_sequence_for<T...>());
    }
};

#define BOUND(name, ...)                                                                                \
    {name, Binding<__VA_ARGS__>::PARAMETERS, std::extent_v<decltype(Binding<__VA_ARGS__>::PARAMETERS)>, \
     Binding<__VA_ARGS__>::run_block}
#define PLAIN(kernel) BOUND(#kernel, kernel)
#define INSTANCE(kernel, ...) BOUND(#kernel "<" #__VA_ARGS__ ">", kernel<__VA_ARGS__>)
#define FOR_AXES(kernel) INSTANCE(kernel, 2), INSTANCE(kernel, 3)
#define FOR_REALS(kernel) INSTANCE(kernel, float), INSTANCE(kernel, double)
#define FOR_AXES_AND_REALS(kernel)                                                       \
    INSTANCE(kernel, 2, float), INSTANCE(kernel, 2, double), INSTANCE(kernel, 3, float), \
        INSTANCE(kernel, 3, double)

constexpr Kernel KERNELS[] = {
#include "kernel_list.h"
    {}};

}  // namespace

#if defined(INSTRUCTIONS) && defined(__clang__)
#pragma clang attribute pop
#endif

const Kernel* KERNEL_LIST() { return KERNELS; }
