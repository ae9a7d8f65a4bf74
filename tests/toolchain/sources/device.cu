// CUDA device code that needs no toolkit.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))

struct Range { int low, high; };
__constant__ float weights[3] = {0.25f, 0.5f, 0.25f};
__device__ unsigned hits;
extern "C" __device__ int vprintf(const char *, const char *);

template <typename T> __device__ __attribute__((noinline)) T clamp(T x, Range range) {
    return x < range.low ? range.low : x > range.high ? range.high : x;
}

extern "C" __global__ __attribute__((launch_bounds(64))) void smooth(float *out, const float *in, Range range) {
    __shared__ float tile[64];
    unsigned thread = __nvvm_read_ptx_sreg_tid_x(), lane;
    asm volatile("{ .reg .b32 t; mov.u32 t, %%laneid; add.u32 %0, t, %1; }" : "=r"(lane) : "n"(1));
    tile[thread] = in[thread];
    __nvvm_bar_sync(0);
    out[thread] = clamp(tile[lane] * weights[thread % 3], range);
    if (__atomic_fetch_add(&hits, 1, __ATOMIC_RELAXED) == 0) vprintf("first\n", nullptr);
}
