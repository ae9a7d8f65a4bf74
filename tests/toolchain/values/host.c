// Stands in for the GPU under lli, and feeds the functions under test. ptxfix never sees this file.
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The next argument in vprintf's buffer, where each lies at its natural alignment.
#define NEXT(type) (at = (at + sizeof(type) - 1) / sizeof(type) * sizeof(type) + sizeof(type), ((type *)(arguments + at))[-1])

// The driver's vprintf. It aborts on a conversion that CUDA does not document.
int gpu_vprintf(const char *format, const char *arguments) {
    size_t at = 0;
    for (; *format; format++) {
        if (*format != '%') {
            putchar(*format);
            continue;
        }
        const char *size = format + 1 + strspn(format + 1, "#0+- .123456789");
        const char *kind = size + (*size == 'h' ? 1 : strspn(size, "l"));
        char one[32] = {0};
        memcpy(one, format, kind + 1 - format);
        format = kind;
        if (*kind == '%') putchar('%');
        else if (strchr("sp", *kind)) printf(one, NEXT(char *));
        else if (strchr("aAeEfgG", *kind)) printf(one, NEXT(double));
        else if (!strchr("cdiouxX", *kind)) abort();
        else if (*size == 'l') printf(one, NEXT(long));
        else printf(one, NEXT(int));
    }
    return 0;
}

void gpu_assertfail(const char *condition, const char *file, int line, const char *function, long size) {
    printf("%s:%d: %s: Assertion `%s' failed.\n", file, line, function, size == 1 ? condition : "");
}
void gpu_trap(void) { puts("trap"), exit(0); }
void gpu_exit(void) { puts("thread ends"), exit(0); }

// x86 has no instruction that rounds to a bfloat, and libgcc has this helper only from release 13 on.
// It gives the low half of a register as a float, since code that handles a __bf16 could call the helper again.
float __truncsfbf2(float x) {
    unsigned bits = __builtin_bit_cast(unsigned, x);
    return __builtin_bit_cast(float, isnan(x) ? 0x7FC0 : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

// Rust's allocator, as its standard library has it on this host.
void *__rust_alloc(size_t size, size_t alignment) {
    void *block;
    return posix_memalign(&block, alignment < 8 ? 8 : alignment, size) ? NULL : block;
}
void *__rust_alloc_zeroed(size_t size, size_t alignment) { return memset(__rust_alloc(size, alignment), 0, size); }
void __rust_dealloc(void *block, size_t size, size_t alignment) { free(block); }
void *__rust_realloc(void *old, size_t old_size, size_t alignment, size_t size) {
    return memcpy(__rust_alloc(size, alignment), old, size < old_size ? size : old_size);
}
void __rust_no_alloc_shim_is_unstable_v2(void) {}

// lli's own handler would abort where `new` is to give null.
void *set_new_handler(void *) __asm__("_ZSt15set_new_handlerPFvvE");
__attribute__((constructor)) static void start(void) { set_new_handler(NULL); }

void on_threads(void *(*work)(void *)) {
    pthread_t threads[8];
    for (int i = 0; i < 8; i++) pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < 8; i++) pthread_join(threads[i], NULL);
}

// Each record on standard input is a subject's number and four operands. Each answer is 32 bytes, in hexadecimal.
void feed(void (**subjects)(void *, void *)) {
    _Alignas(32) unsigned char record[5][32], answer[32];
    while (fread(record, sizeof record, 1, stdin)) {
        memset(answer, 0, sizeof answer);
        subjects[*(int *)record[0]](record[1], answer);
        for (int i = 0; i < 32; i++) printf("%02x", answer[i]);
        puts("");
    }
}
