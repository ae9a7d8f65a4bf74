// Stands in for the GPU under lli, and feeds the functions under test. ptxfix never sees this file.
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The driver's vprintf, whose arguments lie in a buffer at their natural alignments.
int gpu_vprintf(const char *format, const char *arguments) {
    size_t at = 0;
    for (; *format; format++) {
        if (*format != '%') {
            putchar(*format);
            continue;
        }
        int is_long = *++format == 'l', size = is_long || *format == 's' ? 8 : 4;
        format += is_long;
        const void *value = arguments + (at = (at + size - 1) / size * size);
        at += size;
        if (*format == 's') fputs(*(char **)value, stdout);
        else if (*format == 'c') putchar(*(int *)value);
        else printf("%ld", is_long ? *(long *)value : *(int *)value);
    }
    return 0;
}

void gpu_assertfail(const char *condition, const char *file, int line, const char *function, long size) {
    printf("%s:%d: %s: Assertion `%s' failed.\n", file, line, function, size == 1 ? condition : "");
}
void gpu_trap(void) { puts("trap"), exit(0); }
void gpu_exit(void) { puts("thread ends"), exit(0); }
void gpu_membar(void) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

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
