// 128-bit integers, odd widths and long double.
#include <math.h>

typedef unsigned __int128 u128;
static const long double weights[3] = {0.25L, 0.5L, 0.1L};
struct total { char tag; long double sum; };
_BitInt(5) mode = 3;

__attribute__((noinline)) static u128 step(u128 state, unsigned long modulus) { return state * state % modulus; }

void run(u128 *state, double *real, struct total *total, unsigned long modulus, int n) {
    state[0] = step(state[0], modulus) + (__int128)state[1] / (__int128)state[2] + mode;
    real[0] = (double)state[0] + (float)(__int128)state[1];
    state[1] = (u128)real[1] + (__int128)(float)real[2];
    state[3] = __builtin_mul_overflow((__int128)state[3], (__int128)state[4], (__int128 *)&state[5]);
    long double sum = 0;
    for (int i = 0; i < n; i++) sum += weights[i % 3] * real[i] * real[i];
    total->sum += sqrtl(sum) + expl(-sum) + powl(sum, 1.5L) + fabsl(sum) + (isnan(sum) ? 1 : 0);
    real[3] = total->sum;
}
