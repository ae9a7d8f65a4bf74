// C's types and statements. No header is included, so it compiles for any target.
struct flags { unsigned low : 3, high : 9; };
struct __attribute__((packed)) record { char tag; double value; struct flags flags; };
union bits { float real; unsigned whole; };
enum colour { RED, GREEN = 5 };
typedef float float4 __attribute__((vector_size(16)));

const char *names[] = {"one", "t\"wo\n"};
struct record table[2] = {{'a', 1.5, {1, 2}}, {'b', -0.1, {3, 4}}};
double *second = &table[1].value;
_Atomic int counter;
volatile short port;
int outside(int);

__attribute__((noinline)) static struct record scaled(struct record from, float by) {
    from.value *= by;
    from.flags.high++;
    return from;
}

float4 blend(float4 a, float4 b) { return __builtin_shufflevector(a * b, a - b, 0, 5, 2, 7); }

_Complex float sum(_Complex float a, _Complex float b) { return a + b; }

__int128 widen(long a, long b) { return (__int128)a * b; }

int run(enum colour colour, int n, int (*callback)(int), const float *restrict in) {
    static int calls;
    union bits bits = {in[0]};
    int total = calls++;
    for (int i = 0; i < n; i++) {
        switch (colour + i) {
        case RED: total += callback(i); break;
        case GREEN: total ^= bits.whole >> 3; break;
        case 9: goto error;
        default: total -= outside(total) % 7;
        }
    }
    table[0] = scaled(table[n & 1], __builtin_fabsf(in[n]));
    __c11_atomic_fetch_add(&counter, total, __ATOMIC_RELAXED);
    return total + __builtin_popcount(port);
error:
    __builtin_trap();
}
