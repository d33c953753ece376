// The kernels for any processor of the architecture.
#define KERNEL_LIST baseline_kernels
#include "kernels.h"
