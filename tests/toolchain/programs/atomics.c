// A lock, a counter and a flag.
#include <stdatomic.h>

void run(atomic_int *lock, atomic_long *count, atomic_uint *flag, int *data) {
    int free = 0;
    while (!atomic_compare_exchange_weak(lock, &free, 1)) free = 0;
    data[0] += atomic_load_explicit(flag, memory_order_acquire);
    atomic_fetch_add(count, 1);
    atomic_thread_fence(memory_order_seq_cst);
    atomic_signal_fence(memory_order_seq_cst);
    atomic_long own = 1;
    long expected = data[1];
    atomic_compare_exchange_strong(&own, &expected, data[2]);
    data[3] = atomic_fetch_add(&own, data[4]) + own;
    atomic_store(lock, 0);
}
