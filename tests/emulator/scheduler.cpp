// Runs a grid: one block at a time, each thread a fiber that runs until it has to wait for others.
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "runtime.h"

namespace emulator {

Running running;

namespace {

constexpr unsigned MAX_THREADS = 1024, WARP = 32, FULL_WARP = 0xffffffff;
constexpr size_t STACK_SIZE = 64 * 1024 + 320;  // Not a power of two, or all stacks share a cache set.

enum Order { FORWARD, BACKWARD, SHUFFLED };
enum State { READY, AT_BARRIER, AT_SHUFFLE, FINISHED };

struct Fiber {
    void* context[5];
    bool has_context;
    State state;
    int barrier_line;
    unsigned long long offered, received;
    unsigned shuffle_distance;
};

Fiber fibers[MAX_THREADS];
alignas(64) char stacks[MAX_THREADS][STACK_SIZE];
void* scheduler_context[5];

void (*kernel)(void**);
void** arguments;
Dim3 grid, block;
Order order;
std::minstd_rand random_numbers;
char fault_message[200];

// swapcontext makes a system call for the signal mask; these builtins only move registers.
// noipa keeps callers from assuming that any register survives a switch.
[[noreturn]] __attribute__((noipa)) void jump_to(void** context) { __builtin_longjmp(context, 1); }

__attribute__((noipa)) void yield(State state) {
    Fiber& fiber = fibers[running.thread];
    fiber.state = state;
    if (!__builtin_setjmp(fiber.context)) jump_to(scheduler_context);
}

void run_kernels_forever() {
    for (;;) {
        kernel(arguments);
        yield(FINISHED);
    }
}

__attribute__((noipa)) void start_fiber(unsigned thread) {
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack.ss_sp = stacks[thread];
    context.uc_stack.ss_size = STACK_SIZE;
    makecontext(&context, run_kernels_forever, 0);
    fibers[thread].has_context = true;
    setcontext(&context);
}

__attribute__((noipa)) void resume(unsigned thread) {
    running.thread = thread;
    running.stack_begin = stacks[thread];
    running.stack_end = stacks[thread] + STACK_SIZE;
    if (__builtin_setjmp(scheduler_context)) return;
    if (fibers[thread].has_context) jump_to(fibers[thread].context);
    start_fiber(thread);
}

void record_fault(const char* what) {
    const Dim3 at = block_index();
    snprintf(fault_message, sizeof fault_message, "%s, in block (%u, %u), thread %u", what, at.x, at.y,
             running.thread);
}

std::vector<unsigned> in_order(unsigned count) {
    std::vector<unsigned> items(count);
    std::iota(items.begin(), items.end(), 0);
    if (order == BACKWARD) std::reverse(items.begin(), items.end());
    if (order == SHUFFLED) std::shuffle(items.begin(), items.end(), random_numbers);
    return items;
}

bool all_in(State state, const Fiber* first, unsigned count) {
    return std::all_of(first, first + count, [=](const Fiber& fiber) { return fiber.state == state; });
}

void complete_shuffles() {
    for (Fiber* warp = fibers; warp + WARP <= fibers + block.x; warp += WARP) {
        if (!all_in(AT_SHUFFLE, warp, WARP)) continue;
        for (unsigned lane = 0; lane < WARP; ++lane) {
            const unsigned source = lane + warp[lane].shuffle_distance;
            warp[lane].received = warp[source < WARP ? source : lane].offered;
            warp[lane].state = READY;
        }
    }
}

void complete_barrier() {
    const auto has_arrived = [](const Fiber& fiber) {
        return fiber.state == AT_BARRIER && fiber.barrier_line == fibers[0].barrier_line;
    };
    if (!std::all_of(fibers, fibers + block.x, has_arrived)) return;
    const bool any_vote =
        std::any_of(fibers, fibers + block.x, [](const Fiber& fiber) { return fiber.offered; });
    for (Fiber* fiber = fibers; fiber < fibers + block.x; ++fiber) {
        fiber->received = any_vote;
        fiber->state = READY;
    }
    ++running.phase;
}

void run_block(const std::vector<unsigned>& threads) {
    for (unsigned thread : threads) fibers[thread].state = READY;
    while (!all_in(FINISHED, fibers, block.x)) {
        bool progressed = false;
        for (unsigned thread : threads) {
            if (fibers[thread].state != READY) continue;
            resume(thread);
            if (*fault_message) return;
            progressed = true;
        }
        if (!progressed) return record_fault("divergent barrier or shuffle");
        complete_shuffles();
        complete_barrier();
    }
}

}  // namespace

Dim3 thread_index() { return {running.thread, 0, 0}; }
Dim3 block_index() { return {running.block % grid.x, running.block / grid.x, 0}; }
Dim3 block_size() { return block; }
Dim3 grid_size() { return grid; }

bool wait_for_block(int line, bool vote) {
    Fiber& fiber = fibers[running.thread];
    fiber.barrier_line = line;
    fiber.offered = vote;
    yield(AT_BARRIER);
    return fiber.received;
}

unsigned long long shuffle_down(unsigned mask, unsigned long long value, unsigned distance) {
    if (mask != FULL_WARP) fault("only shuffles of a full warp are emulated");
    Fiber& fiber = fibers[running.thread];
    fiber.offered = value;
    fiber.shuffle_distance = distance;
    yield(AT_SHUFFLE);
    return fiber.received;
}

// Lets other threads in between the steps of a lock-free algorithm.
void maybe_switch_thread() {
    if (order == SHUFFLED && random_numbers() % 4 == 0) yield(READY);
}

void fault(const char* what) {
    record_fault(what);
    jump_to(scheduler_context);
}

// Returns what went wrong, or null.
extern "C" const char* launch(void (*call)(void**), void** values, unsigned grid_x, unsigned grid_y,
                              unsigned threads, int thread_order, const Buffer* buffers, int buffer_count,
                              char* shared_begin, char* shared_end) {
    kernel = call;
    arguments = values;
    grid = {grid_x, grid_y, 1};
    block = {threads, 1, 1};
    order = Order(thread_order);
    random_numbers.seed();
    *fault_message = 0;
    running.phase = 0;

    const size_t shared_size = shared_end - shared_begin;
    watch(buffers, buffer_count, {shared_begin, shared_size, 1, true});
    const std::vector<unsigned> thread_sequence = in_order(threads);
    for (unsigned next_block : in_order(grid_x * grid_y)) {
        running.block = next_block;
        ++running.phase;
        memset(shared_begin, 0xff, shared_size);
        run_block(thread_sequence);
        if (*fault_message) {
            for (Fiber& fiber : fibers) fiber.has_context = false;  // They are stuck inside the kernel.
            return fault_message;
        }
    }
    return nullptr;
}

}  // namespace emulator
