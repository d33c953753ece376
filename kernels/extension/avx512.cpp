#ifdef __x86_64__
#define KERNEL_LIST avx512_kernels
#define INSTRUCTIONS "avx512f,avx512bw,avx512dq,avx512vl"
#include "kernels.h"
#endif
