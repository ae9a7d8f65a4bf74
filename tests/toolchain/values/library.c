// Prints what the C library's and the C++ runtime's functions give, on edge cases and seeded random ones.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void *new(size_t) __asm__("_Znwm");
void *new_or_null(size_t, const void *) __asm__("_ZnamRKSt9nothrow_t");
void *new_aligned(size_t, size_t) __asm__("_ZnwmSt11align_val_t");
void *new_aligned_or_null(size_t, size_t, const void *) __asm__("_ZnwmSt11align_val_tRKSt9nothrow_t");
void delete(void *) __asm__("_ZdaPv");
void delete_sized(void *, size_t) __asm__("_ZdlPvm");
void delete_aligned(void *, size_t, size_t) __asm__("_ZdlPvmSt11align_val_t");
void *__rust_alloc(size_t, size_t), *__rust_alloc_zeroed(size_t, size_t);
void *__rust_realloc(void *, size_t, size_t, size_t), __rust_dealloc(void *, size_t, size_t);
char *__strcpy_chk(char *, const char *, size_t);
void *__memcpy_chk(void *, const void *, size_t, size_t), *__memset_chk(void *, int, size_t, size_t);
void __rust_no_alloc_shim_is_unstable_v2(void);
int __cxa_guard_acquire(long *), __cxa_atexit(void (*)(void *), void *, void *);
void __cxa_guard_release(long *), __cxa_guard_abort(long *), on_threads(void *(*)(void *));

static unsigned long seed = 11;
static unsigned below(unsigned bound) { return ((seed = seed * 6364136223846793005 + 1) >> 33) % bound; }
static int sign(int x) { return (x > 0) - (x < 0); }
static long place(const void *found, const void *in) { return found ? (char *)found - (char *)in : -1; }

// Few letters, so that texts often share a start. One has its high bit set.
static char letter(void) { return "ab\xE9"[below(3)]; }
static void fill(char *text) {
    for (int i = 0; i < 8; i++) text[i] = letter();
    text[below(8)] = 0;
}

static void show(const char *block, int size) {
    for (int i = 0; i < size; i++) printf(" %d", block[i]);
    putchar('\n');
}

static void strings(void) {
    char a[8], b[8], to[24];
    fill(a), fill(b);
    int n = below(9), c = below(4) ? letter() + 256 : 0;
    printf("%d %d %d %d", sign(memcmp(a, b, n)), !bcmp(a, b, n), sign(strcmp(a, b)), sign(strncmp(a, b, n)));
    printf(" %ld %ld %ld", strlen(a), strnlen(a, n), place(memchr(a, c, n), a));
    printf(" %ld %ld %ld\n", place(strchr(a, c), a), place(strrchr(a, c), a), place(strstr(a, b), a));
    printf("%ld %ld %ld\n", strspn(a, b), strcspn(a, b), place(strpbrk(a, b), a));
    char *whole = strdup(a), *part = strndup(a, n);
    printf("%s %s\n", whole, part), free(whole), free(part);
    for (int i = 0; i < 24; i++) to[i] = 7;
    printf("%ld", place(__strcpy_chk(to, b, 24), to)), show(to, 10);
    printf("%ld", place(__memcpy_chk(to + 1, a, n, 23), to)), show(to, 10);
    printf("%ld", place(__memset_chk(to + 2, c, n, 22), to)), show(to, 10);
    printf("%ld", place(strncpy(to, a, n), to)), show(to, 10);
    printf("%ld", place(stpcpy(to, b), to)), show(to, 10);
    printf("%ld", place(strcat(strcpy(to, a), b), to)), show(to, 16);
    printf("%ld", place(strncat(to, a, n), to)), show(to, 24);
}

static char *dirtied(char *block, size_t size) {
    for (size_t i = 0; i < size; i++) block[i] = i + 1;
    return block;
}

static void heap(void) {
    size_t size = below(20), alignment = 8ul << below(8), other = 1 + below(20);
    char *plain = dirtied(new(size), size), *spare = new_or_null(size, NULL);
    char *aligned = dirtied(new_aligned(size, alignment), size);
    printf("%d %ld", plain != spare && spare, (size_t)aligned % alignment), show(aligned, size);
    delete_sized(plain, size), delete(spare), delete_aligned(aligned, size, alignment);
    char *zeros = calloc(size, 2);
    show(zeros, 2 * size), free(zeros);

    __rust_no_alloc_shim_is_unstable_v2();
    char *moved = __rust_realloc(dirtied(__rust_alloc(size + 1, alignment), size + 1), size + 1, alignment, other);
    printf("%ld", (size_t)moved % alignment), show(moved, other < size + 1 ? other : size + 1);
    __rust_dealloc(moved, other, alignment);
    show(zeros = __rust_alloc_zeroed(other, alignment), other), __rust_dealloc(zeros, other, alignment);
}

static long guards[200], runs[200], wrong;
static void *race(void *unused) {
    for (int i = 0; i < 200; i++) {
        if (__cxa_guard_acquire(&guards[i])) runs[i]++, __cxa_guard_release(&guards[i]);
        if (runs[i] != 1 || *(char *)&guards[i] != 1) wrong = 1;
    }
    return unused;
}

static void nothing(void *unused) {}

int main(void) {
    for (int i = 0; i < 500; i++) strings(), heap();
    printf("%d %d", !calloc(1ul << 40, 1ul << 40), !new_or_null(-1ul / 2, NULL));
    printf(" %d %d\n", !new_aligned_or_null(-1ul / 2, 64, NULL), !__rust_alloc(-8ul, 64));
    delete(NULL), delete_aligned(NULL, 0, 64);

    static long guard;
    printf("%d", __cxa_guard_acquire(&guard)), __cxa_guard_abort(&guard);
    printf(" %d", __cxa_guard_acquire(&guard)), __cxa_guard_release(&guard);
    on_threads(race);
    printf(" %d %ld\n", __cxa_guard_acquire(&guard), wrong);
    __cxa_atexit(nothing, NULL, &guard);

    printf("%d\n", puts("100%d") >= 0), puts("");
    printf(" %d\n", putchar('x' + 256)), fputs("%s, no line end", stdout), putc('!', stdout), fputc('\n', stdout);
    printf(" %ld", fwrite("a%sbcd", 2, 2, stdout)), printf(" %ld", fwrite("a", 0, 3, stdout));
    fprintf(stdout, " %d %s %ld\n", fflush(stdout), "end", -1l << 40);
}
