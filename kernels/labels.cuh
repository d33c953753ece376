// What a pixel may become, as in protocol.py.
#pragma once

#include "portable.cuh"

enum Label : Byte { FREE, OBJECT, BACKGROUND, IGNORED };

// Where a result has two sides, the inside comes first.
PORTABLE int side_of(bool inside) { return inside ? 0 : 1; }

PORTABLE bool obey(bool inside, Byte label) { return label == FREE ? inside : label == OBJECT; }
