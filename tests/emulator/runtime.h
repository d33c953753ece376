// What a kernel, the scheduler and the memory checker ask of one another.
#pragma once

#include <stddef.h>

#pragma GCC visibility push(default)
namespace emulator {

struct Dim3 {
    unsigned x, y, z;
};

// scheduler.cpp
__attribute__((pure)) Dim3 thread_index();
__attribute__((pure)) Dim3 block_index();
__attribute__((pure)) Dim3 block_size();
__attribute__((pure)) Dim3 grid_size();
bool wait_for_block(int line, bool vote);  // Whether any thread voted true.
unsigned long long shuffle_down(unsigned mask, unsigned long long value, unsigned distance);
void maybe_switch_thread();
[[noreturn]] void fault(const char* what);

// Who is running. Within a block, accesses in different phases have a barrier between them.
struct Running {
    unsigned block, thread, phase;
    const char *stack_begin, *stack_end;
};
extern Running running;

// memory.cpp
struct Buffer {
    char* begin;
    size_t size, item_size, is_writable;
};
void watch(const Buffer* buffers, int count, Buffer shared);
void announce_atomic(const void* address, size_t size);
// One block draws all of a kernel's jobs here. From now on each counts as a block of its own.
void announce_job(unsigned ticket, unsigned first_of_phase);

}  // namespace emulator
#pragma GCC visibility pop
