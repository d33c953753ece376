#pragma once

#include <cstddef>

// Memory that begins at a cache line. Throws std::bad_alloc.
__attribute__((malloc)) void* allocate(std::size_t bytes);

void release(void* memory);
