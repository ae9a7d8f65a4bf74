// Every thread of `contend` updates the same cells, and `report` prints what no order of the threads can change.
// Neighbouring threads take neighbouring cells, so narrow updates also contend for the word around them.
#include <stdio.h>

unsigned block(void) __asm__("llvm.nvvm.read.ptx.sreg.ctaid.x");
unsigned block_size(void) __asm__("llvm.nvvm.read.ptx.sreg.ntid.x");
unsigned thread(void) __asm__("llvm.nvvm.read.ptx.sreg.tid.x");

enum { CELLS = 4, ROUNDS = 3, RELAXED = __ATOMIC_RELAXED };
typedef signed char i8;
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned long u64;

#define BY_EXCHANGE(at, operand, order) ({ \
    __typeof__(*(at)) old = __atomic_load_n(at, RELAXED); \
    while (!__atomic_compare_exchange_n(at, &old, old * 5 + operand, 1, order, RELAXED)) {} \
    old; })

// All updates of a cell have one operand here. So the old values are the same in any order, and their sum shows a lost one.
#define REPEATED(X) \
    X(add_u8, u8, __atomic_fetch_add, 7, RELAXED) \
    X(sub_u16, u16, __atomic_fetch_sub, 7, __ATOMIC_ACQ_REL) \
    X(add_int, int, __atomic_fetch_add, 7, __ATOMIC_SEQ_CST) \
    X(sub_u64, u64, __atomic_fetch_sub, 7, RELAXED) \
    X(xor_u8, u8, __atomic_fetch_xor, 0x5A, RELAXED) \
    X(nand_u16, u16, __atomic_fetch_nand, 0x5A5A, RELAXED) \
    X(nand_int, int, __atomic_fetch_nand, 0x5A5A, __ATOMIC_SEQ_CST) \
    X(add_float, float, __atomic_fetch_add, 2, RELAXED) \
    X(sub_float, float, __atomic_fetch_sub, 2, RELAXED) \
    X(sub_double, double, __atomic_fetch_sub, 2, __ATOMIC_SEQ_CST) \
    X(exchange_loop_u8, u8, BY_EXCHANGE, 1, RELAXED) \
    X(exchange_loop_u16, u16, BY_EXCHANGE, 1, __ATOMIC_ACQUIRE) \
    X(exchange_loop_u64, u64, BY_EXCHANGE, 1, __ATOMIC_SEQ_CST)

// Each thread has its own operand here, and only the last value is the same in any order.
#define COMMUTING(X) \
    X(or_u8, u8, __atomic_fetch_or, mixed % 61 ? 0 : 1 << mixed % 7, RELAXED) \
    X(xor_u16, u16, __atomic_fetch_xor, mixed, RELAXED) \
    X(max_i8, i8, __atomic_fetch_max, mixed % 201 - 100, RELAXED) \
    X(min_short, short, __atomic_fetch_min, mixed, RELAXED) \
    X(max_u16, u16, __atomic_fetch_max, mixed, RELAXED) \
    X(max_float, float, __atomic_fetch_max, mixed, RELAXED) \
    X(min_double, double, __atomic_fetch_min, -(double)mixed, RELAXED)

#define DECLARE(name, type, ...) static _Alignas(8) type name[CELLS]; static u64 name##_sum;
REPEATED(DECLARE)
COMMUTING(DECLARE)
DECLARE(swap_u8, u8)

void contend(void) {
    unsigned number = block() * block_size() + thread(), cell = number % CELLS;
    // The count is uneven, so that the cells end differently and a narrow one does not just come round to zero.
    for (int round = 0; round < ROUNDS - (number % 7 < cell); round++) {
        unsigned mixed = (number * ROUNDS + round) * 2654435761u >> 8;
#define UPDATE(name, type, update, operand, order) update(&name[cell], (type)(operand), order);
#define UPDATE_AND_SUM(name, type, update, operand, order) \
    __atomic_fetch_add(&name##_sum, (long)update(&name[cell], (type)(operand), order), RELAXED);
        REPEATED(UPDATE_AND_SUM)
        COMMUTING(UPDATE)
        // Each value that goes in comes out once, or stays in its cell.
        UPDATE_AND_SUM(swap_u8, u8, __atomic_exchange_n, mixed, RELAXED)
    }
}

void report(void) {
#define SHOW(name, ...) \
    printf(#name " %ld %ld %ld %ld, sum %lu\n", (long)name[0], (long)name[1], (long)name[2], (long)name[3], name##_sum);
    REPEATED(SHOW)
    COMMUTING(SHOW)
    printf("swap_u8 sum %lu\n", swap_u8_sum + swap_u8[0] + swap_u8[1] + swap_u8[2] + swap_u8[3]);
}
