/* Prints what the forms of newer IR compute: pointers of each kind, vectors, atomics and the newer intrinsics. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct big { long a[5]; struct big *next; char name[7]; };
struct __attribute__((packed)) tight { char tag; int value; };
typedef int four __attribute__((ext_vector_type(4)));

static volatile int seed = 12345;
static struct big last = {{6, 7, 8, 9, 10}, &last, "last"}, first = {{1, 2, 3, 4, 5}, &last, "first"};
static long *inner = &first.a[3];
static int numbers[64], grid[4][6];

static unsigned next(void) { return seed = seed * 1103515245u + 12345u; }
__attribute__((noinline)) struct big turned(struct big given, int by) {
    struct big result = given;
    for (int i = 0; i < 5; i++) result.a[(i + by) % 5] = given.a[i]++;
    return result;
}
__attribute__((noinline)) long summed(int count, ...) {
    va_list all;
    va_start(all, count);
    long sum = 0;
    while (count--) sum += va_arg(all, struct big).a[count];
    va_end(all);
    return sum;
}
static int order(int a, int b) { return (a > b) - (a < b); }
static int least(int a, int b) { return a < b ? a : b; }
static int (*volatile choices[])(int, int) = {order, least};
__attribute__((noinline)) void where(int *restrict to, const int *restrict from, int count) {
    for (int i = 0; i < count; i++) if (from[i] > 0) to[i] += from[i];
}

int main(void) {
    struct big other = turned(first, seed % 5);
    printf("%ld %ld %ld %s\n", other.a[0], first.a[0], *inner, other.next->next->name);
    printf("%ld\n", summed(2, first, last));

    for (int i = 0; i < 64; i++) numbers[i] = (int)next() >> 8;
    int sums[64] = {0}, all = 0, most = 0;
    where(sums, numbers, 61);
    for (int i = 0; i < 64; i++) all ^= sums[i] + choices[i & 1](numbers[i], numbers[63 - i]);
    for (int i = 0; i < 64; i++) most = numbers[i] > most ? numbers[i] : most;
    printf("%d %d\n", all, most);

    four lanes = (four)7 + (four){numbers[0], numbers[1], numbers[2], numbers[3]};
    lanes = __builtin_elementwise_add_sat(lanes.wzyx, (four)0x7ff00000);
    printf("%d %d\n", __builtin_reduce_xor(lanes), __builtin_reduce_min(lanes));

    struct tight row[3];
    memset(row, 0, sizeof row);
    for (int i = 0; i < 24; i++) row[i % 3].value += grid[i / 6][i % 6] = next() >> 20;
    int varying[seed & 7 | 1];
    varying[0] = __builtin_expect(row[1].value > 5, 1) ? grid[3][5] : 0;
    printf("%d %d\n", row[2].value, varying[0]);

    static struct { unsigned char before, small; short after; float real; void *pointer; } shared = {1, 250, 3, 1.5f};
    __atomic_fetch_add(&shared.small, 9, __ATOMIC_RELAXED);
    __atomic_fetch_nand(&shared.after, 6, __ATOMIC_SEQ_CST);
    __atomic_fetch_max(&shared.real, 2.5f, __ATOMIC_RELAXED);
    void *old = __atomic_exchange_n(&shared.pointer, &first, __ATOMIC_RELAXED);
    printf("%d %d %d %g %d %d\n", shared.before, shared.small, shared.after, shared.real, !old, shared.pointer == &first);

    volatile double reals[] = {0.0, -1e-310, 3.0, __builtin_inf(), __builtin_nan("")};
    for (int i = 0; i < 5; i++) printf("%d%d%d ", __builtin_isnormal(reals[i]), __builtin_issubnormal(reals[i]), __builtin_isfinite(reals[i]));
    puts("");
}
