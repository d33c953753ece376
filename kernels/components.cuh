// A component is named by its root: the flat index of its first pixel.
#pragma once

#include "portable.cuh"

constexpr Index NO_COMPONENT = -1;
