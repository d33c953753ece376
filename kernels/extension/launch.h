// What passes between the Python module and the kernels, which are compiled once for each instruction set.
#pragma once

#include <vector>

// What a kernel takes in one position.
struct Parameter {
    bool is_array, is_written;
    int size;  // In bytes: of the value, or of an item of the array.
};

struct Argument {
    void* data;  // Of a null array, null.
    long long bytes;
};

// Thrown by a kernel that finds an argument too short for its work.
struct ShortArray {
    int position;
    long long bytes_needed;
};

struct Launch {
    std::vector<Argument> arguments;
    int blocks, threads;

    // Throws ShortArray if an argument begins at `array`, and no such argument has so many bytes.
    void require(const volatile void* array, long long bytes) const;
};

struct Kernel {
    const char* name;
    const Parameter* parameters;
    int parameter_count;
    void (*run_block)(void* launch, int block);
};

// Each list ends with a kernel that has no name.
const Kernel* baseline_kernels();
#ifdef __x86_64__
const Kernel* avx2_kernels();
const Kernel* avx512_kernels();
#endif
