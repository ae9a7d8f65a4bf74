// Every thread of `contend` changes plain data under each of a host's locks, and `report` prints that data. It is
// right only if the atomics keep their acquire and release: otherwise a thread reads its multiprocessor's old copy.
#include <atomic>
#include <cstdio>

using std::memory_order_acquire, std::memory_order_relaxed, std::memory_order_release;

namespace {
struct ByCompareExchange {
    std::atomic<int> is_held{0};
    void lock() {
        for (int free = 0; !is_held.compare_exchange_weak(free, 1); free = 0) {}
    }
    void unlock() { is_held = 0; }
};

struct ByExchange {
    std::atomic<int> is_held{0};
    void lock() {
        while (is_held.exchange(1, memory_order_acquire)) {}
    }
    void unlock() { is_held.exchange(0, memory_order_release); }
};

// Its word has only one byte.
struct ByFlag {
    std::atomic_flag is_held = ATOMIC_FLAG_INIT;
    void lock() {
        while (is_held.test_and_set(memory_order_acquire)) {}
    }
    void unlock() { is_held.clear(memory_order_release); }
};

struct ByFences {
    std::atomic<int> is_held{0};
    void lock() {
        while (is_held.fetch_or(1, memory_order_relaxed)) {}
        std::atomic_thread_fence(memory_order_acquire);
    }
    void unlock() {
        std::atomic_thread_fence(memory_order_release);
        is_held.store(0, memory_order_relaxed);
    }
};

struct ByTicket {
    std::atomic<unsigned> next{0}, served{0};
    void lock() {
        for (unsigned own = next.fetch_add(1, memory_order_relaxed); served.load(memory_order_acquire) != own;) {}
    }
    void unlock() { served.fetch_add(1, memory_order_release); }
};

// The data lies in other cache lines than the lock.
template <class Lock> struct Guarded {
    Lock lock;
    alignas(256) unsigned long count = 0;
    alignas(256) unsigned long chain = 0;

    void update() {
        lock.lock();
        chain = chain * 6364136223846793005 + ++count;
        lock.unlock();
    }
    void show(const char *name) { std::printf("%s: %lu %lu\n", name, count, chain); }
};

Guarded<ByCompareExchange> by_compare_exchange;
Guarded<ByExchange> by_exchange;
Guarded<ByFlag> by_flag;
Guarded<ByFences> by_fences;
Guarded<ByTicket> by_ticket;

std::atomic<unsigned> initializations{0}, total{0};

struct Table {
    unsigned values[64];
    Table() {
        for (unsigned index = 0, first = ++initializations; index < 64; index++) values[index] = first + index;
    }
};

// One thread runs the constructor, and the others wait for it.
unsigned last_value() {
    static Table table;
    return table.values[63];
}
} // namespace

extern "C" void contend() {
    total += last_value();
    by_compare_exchange.update();
    by_exchange.update();
    by_flag.update();
    by_fences.update();
    by_ticket.update();
}

extern "C" void report() {
    by_compare_exchange.show("compare and exchange");
    by_exchange.show("exchange");
    by_flag.show("flag");
    by_fences.show("fences");
    by_ticket.show("ticket");
    std::printf("static local: %u %u\n", initializations.load(), total.load());
}
