// Page faults would cost as much as several steps on a band, so the last large block is kept for the next
// call.
#include <stdlib.h>
#include <sys/mman.h>

#include <atomic>
#include <new>

#include "allocation.h"

namespace {

constexpr std::size_t HUGE_PAGE = 2 << 20, LARGE = 4 * HUGE_PAGE, LARGEST_KEPT = 32 * HUGE_PAGE;

struct alignas(64) Header {
    std::size_t capacity;
};

std::atomic<Header*> spare{nullptr};

Header* new_block(std::size_t capacity, std::size_t alignment) {
    void* memory;
    if (posix_memalign(&memory, alignment, sizeof(Header) + capacity)) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    if (alignment == HUGE_PAGE) madvise(memory, capacity, MADV_HUGEPAGE);  // Only a hint.
#endif
    return new (memory) Header{capacity};
}

}  // namespace

void* allocate(std::size_t bytes) {
    if (bytes < LARGE) return new_block(bytes, alignof(Header)) + 1;
    Header* kept = spare.exchange(nullptr);
    if (kept && kept->capacity >= bytes) return kept + 1;
    free(kept);
    return new_block(bytes + bytes / 8, HUGE_PAGE) + 1;  // The next band may be a little larger.
}

void release(void* memory) {
    Header* block = static_cast<Header*>(memory) - 1;
    free(block->capacity >= LARGE && block->capacity <= LARGEST_KEPT ? spare.exchange(block) : block);
}
