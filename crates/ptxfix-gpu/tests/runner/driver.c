// Stands in for libcuda.so.1. Its "cubin" is a shared library of the host, which has the kernels and `gpu_launch`.
// MOCK_GPU is the compute capability, such as 90. Without that variable there is no device.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID_VALUE = 1, NO_DEVICE = 100, INVALID_IMAGE = 200, INVALID_CONTEXT = 201, NOT_FOUND = 500 };

// Runs a kernel on each thread of a grid, and gives the driver's status.
typedef int Launcher(void *kernel, void *input, void *answers, unsigned blocks, unsigned threads);

static Launcher *launcher;
static void *current;
// As on a GPU, a kernel's error shows at the next wait, and stays.
static int kernel_status;

int cuInit(unsigned flags) { return getenv("MOCK_GPU") ? 0 : NO_DEVICE; }
int cuDeviceGet(int *device, int ordinal) { return *device = 0; }
int cuDeviceGetName(char *name, int size, int device) { return snprintf(name, size, "Mock GPU") < 0; }

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    int capability = atoi(getenv("MOCK_GPU"));
    *value = attribute == 75 ? capability / 10 : capability % 10;
    return attribute == 75 || attribute == 76 ? 0 : INVALID_VALUE;
}

int cuGetErrorName(int status, const char **name) {
    *name = status == NO_DEVICE ? "CUDA_ERROR_NO_DEVICE" : status == 700 ? "CUDA_ERROR_ILLEGAL_ADDRESS" : NULL;
    return *name ? 0 : INVALID_VALUE;
}

int cuDevicePrimaryCtxRetain(void **context, int device) { return !(*context = &current); }
int cuCtxSetCurrent(void *context) { return !(current = context); }
int cuCtxSetLimit(int limit, size_t bytes) { return current ? 0 : INVALID_CONTEXT; }
int cuCtxSynchronize(void) { return kernel_status; }

int cuModuleLoad(void **module, const char *path) {
    if (!current) return INVALID_CONTEXT;
    if (!(*module = dlopen(path, RTLD_NOW))) return fprintf(stderr, "%s\n", dlerror()), INVALID_IMAGE;
    return (launcher = (Launcher *)dlsym(*module, "gpu_launch")) ? 0 : INVALID_IMAGE;
}

int cuModuleGetFunction(void **kernel, void *module, const char *name) {
    return (*kernel = dlsym(module, name)) ? 0 : NOT_FOUND;
}

// A GPU's new memory is not zeroed.
int cuMemAlloc_v2(void **address, size_t bytes) {
    if (!bytes || posix_memalign(address, 256, bytes)) return INVALID_VALUE;
    return !memset(*address, 0xA5, bytes);
}

int cuMemcpyHtoD_v2(void *to, const void *from, size_t bytes) { return memcpy(to, from, bytes), kernel_status; }
int cuMemcpyDtoH_v2(void *to, const void *from, size_t bytes) { return memcpy(to, from, bytes), kernel_status; }

int cuLaunchKernel(void *kernel, unsigned blocks, unsigned blocks_y, unsigned blocks_z, unsigned threads,
                   unsigned threads_y, unsigned threads_z, unsigned shared, void *stream, void ***arguments,
                   void **extra) {
    int is_flat = blocks_y == 1 && blocks_z == 1 && threads_y == 1 && threads_z == 1;
    if (!is_flat || !blocks || !threads || threads > 1024 || shared || stream || extra) return INVALID_VALUE;
    if (!kernel_status) kernel_status = launcher(kernel, *arguments[0], *arguments[1], blocks, threads);
    return 0;
}
