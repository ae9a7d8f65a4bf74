// What only a host compiles.
_Thread_local long double precise = 1.25L;
int first(int n, ...) {
    __builtin_va_list arguments;
    __builtin_va_start(arguments, n);
    int values[n];
    values[0] = __builtin_va_arg(arguments, int);
    __builtin_va_end(arguments);
    return values[0] * precise;
}
int other_name(int, ...) __attribute__((weak, alias("first")));

__asm__(".globl marker");

__attribute__((constructor, section(".text.early"))) static void start(void) { precise += 1; }

int jump(int n, int *lock) {
    static void *labels[] = {&&even, &&odd};
    __atomic_compare_exchange_n(lock, &n, 1, 1, __ATOMIC_SEQ_CST, __ATOMIC_ACQUIRE);
    __atomic_thread_fence(__ATOMIC_RELEASE);
    __asm__ goto("" : : "r"(n) : : odd);
    goto *labels[n & 1];
even:
    return 0;
odd:
    return 1;
}
