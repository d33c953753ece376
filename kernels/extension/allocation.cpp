#include <stdlib.h>
#include <sys/mman.h>

#include <new>

#include "allocation.h"

void* allocate(std::size_t bytes) {
    constexpr std::size_t CACHE_LINE = 64, HUGE_PAGE = 2 << 20;
    const bool is_large = bytes >= 4 * HUGE_PAGE;
    void* memory;
    if (posix_memalign(&memory, is_large ? HUGE_PAGE : CACHE_LINE, bytes)) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    if (is_large) madvise(memory, bytes, MADV_HUGEPAGE);  // Only a hint, which saves page faults.
#endif
    return memory;
}
