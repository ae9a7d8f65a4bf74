// Prints what classes, containers and comparisons compute.
#include <algorithm>
#include <array>
#include <cstdio>
#include <tuple>

namespace {
struct Shape {
    virtual long area() const = 0;
    static inline int made = 0;
};
struct Named {
    virtual const char *name() const { return "shape"; }
};
struct Square : Named, Shape {
    long side;
    explicit Square(long side) : side(side) { made++; }
    long area() const override { return side * side; }
};
struct Box : Square {
    using Square::Square;
    long area() const override { return 6 * Square::area(); }
    const char *name() const override { return "box"; }
};
volatile int seed = 7;
struct Early {
    int value = seed * 6;
} early;

__attribute__((noinline)) std::array<long, 9> areas(const Shape &one, const Shape &other) {
    std::array<long, 9> all;
    long (Shape::*volatile member)() const = &Shape::area;
    std::generate(all.begin(), all.end(), [&, index = 0]() mutable { return ((index++ & 1 ? one : other).*member)() * index % 23; });
    return all;
}
}

int main() {
    using namespace std;
    Square square(seed);
    Box box(seed - 2);
    auto all = areas(square, box);
    sort(all.begin(), all.end(), [](long a, long b) { return tuple(a % 3, a) < tuple(b % 3, b); });
    rotate(all.begin(), all.begin() + 4, all.end());
    for (long area : all) printf("%ld\n", clamp(area, 2l, 20l));
    const Named &named = seed > 3 ? static_cast<Named &>(box) : square;
    printf("%s %d %d\n", named.name(), Shape::made, early.value);
}
