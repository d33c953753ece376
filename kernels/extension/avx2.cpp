#ifdef __x86_64__
#define KERNEL_LIST avx2_kernels
#define INSTRUCTIONS "avx2"
#include "kernels.h"
#endif
