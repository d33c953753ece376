// Checks every load and store of a kernel for bounds and races.
// Kernels are compiled with -fsanitize=thread, and the hooks at the end stand in for its library.
#include <vector>

#include "runtime.h"

namespace emulator {
namespace {

enum Kind { READ, WRITE, ATOMIC_READ, ATOMIC_WRITE, KINDS };

constexpr bool CONFLICTS[KINDS][KINDS] = {
    {false, true, false, true},
    {true, true, true, true},
    {false, true, false, false},
    {true, true, false, false},
};
constexpr unsigned SEVERAL = -1;

// Who last accessed an item in one way. Phase 0 is "nobody", and SEVERAL is "other blocks too".
struct Accessor {
    unsigned block, thread, phase;
};

struct History {
    Accessor last[KINDS];
};

struct Region : Buffer {
    bool is_shared;
    std::vector<History> items;
};

std::vector<Region> regions;

// Jobs are numbered after all blocks. Those before `first_of_phase` are over.
constexpr unsigned FIRST_JOB = 1u << 31;
struct {
    unsigned block, number, first_of_phase;
} job;

unsigned running_block() { return job.block == running.block ? job.number : running.block; }

bool is_concurrent(const Accessor& earlier, bool is_shared) {
    if (earlier.phase == 0) return false;
    if (earlier.block != running_block())
        return !is_shared && !(earlier.block >= FIRST_JOB && earlier.block < job.first_of_phase);
    return earlier.phase == SEVERAL || (earlier.phase == running.phase && earlier.thread != running.thread);
}

void record(History& history, Kind kind, bool is_shared) {
    for (int other = 0; other < KINDS; ++other) {
        if (CONFLICTS[kind][other] && is_concurrent(history.last[other], is_shared)) {
            fault(is_shared ? "race on shared memory" : "race on global memory");
        }
    }
    Accessor& last = history.last[kind];
    if (!is_concurrent(last, is_shared)) {
        last = {running_block(), running.thread, running.phase};
    } else {
        const bool is_one_block = last.block == running_block() && last.phase != SEVERAL;
        last = {running_block(), SEVERAL, is_one_block ? running.phase : SEVERAL};
    }
}

// A wide access to global memory touches several items. Shared memory is known by each access's first byte.
void record_items(Region& region, size_t offset, size_t size, Kind kind) {
    if (region.is_shared) return record(region.items[offset], kind, true);
    for (size_t at = offset; at < offset + size; at += region.item_size) {
        record(region.items[at >> __builtin_ctzl(region.item_size)], kind, false);
    }
}

bool is_local(const void* address) { return address >= running.stack_begin && address < running.stack_end; }

void check(const void* pointer, size_t size, Kind kind) {
    if (is_local(pointer)) return;
    const char* address = static_cast<const char*>(pointer);
    for (Region& region : regions) {
        if (address < region.begin || address + size > region.begin + region.size) continue;
        if (region.is_writable) {
            if (region.items.empty()) region.items.resize(region.size / region.item_size);
            record_items(region, address - region.begin, size, kind);
        } else if (kind == WRITE || kind == ATOMIC_WRITE) {
            fault("write out of bounds");
        }
        return;
    }
    fault(kind == READ || kind == ATOMIC_READ ? "read out of bounds" : "write out of bounds");
}

void check_aligned(const void* address, size_t size, Kind kind) {
    if (reinterpret_cast<size_t>(address) % size && !is_local(address)) fault("misaligned access");
    check(address, size, kind);
}

void check_atomic(const void* address, size_t size, Kind kind) {
    maybe_switch_thread();
    check(address, size, kind);
}

}  // namespace

void watch(const Buffer* buffers, int count, Buffer shared) {
    job = {SEVERAL, 0, 0};
    regions.assign(1, {shared, true, {}});
    // Writable buffers precede the rest, so one that is also passed as an input is still watched for races.
    for (size_t is_writable : {1, 0}) {
        for (int i = 0; i < count; ++i) {
            if (buffers[i].is_writable == is_writable) regions.push_back({buffers[i], false, {}});
        }
    }
}

void announce_atomic(const void* address, size_t size) { check_atomic(address, size, ATOMIC_WRITE); }

void announce_job(unsigned ticket, unsigned first_of_phase) {
    job = {running.block, FIRST_JOB + ticket, FIRST_JOB + first_of_phase};
}

// A volatile access is how CUDA spells a relaxed atomic load or store.
#define HOOKS(size)                                                                              \
    void __tsan_read##size(void* address) { check_aligned(address, size, READ); }                \
    void __tsan_write##size(void* address) { check_aligned(address, size, WRITE); }              \
    void __tsan_volatile_read##size(void* address) { check_atomic(address, size, ATOMIC_READ); } \
    void __tsan_volatile_write##size(void* address) { check_atomic(address, size, ATOMIC_WRITE); }

extern "C" {
void __tsan_read_range(void* address, size_t size) { check(address, size, READ); }
void __tsan_write_range(void* address, size_t size) { check(address, size, WRITE); }
void __tsan_init() {}
void __ubsan_handle_out_of_bounds(void*, void*) { fault("array index out of bounds"); }
HOOKS(1) HOOKS(2) HOOKS(4) HOOKS(8) HOOKS(16)
}

}  // namespace emulator
