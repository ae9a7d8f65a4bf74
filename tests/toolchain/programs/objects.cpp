// Virtual calls, the heap and a static local.
#include <iostream>
#include <memory>
#include <new>

struct Shape {
    virtual ~Shape() = default;
    virtual float area() const = 0;
};
struct Square : Shape {
    float side;
    explicit Square(float side) : side(side) {}
    float area() const override { return side * side; }
};
struct alignas(64) Tile {
    float cells[16];
};

static float unit(const float *sides) {
    static const float first = sides[0];
    return first;
}

namespace demo {
void run(float *out, const float *sides, int n) {
    for (int i = 0; i < n; i++) {
        std::unique_ptr<Shape> shape = std::make_unique<Square>(sides[i]);
        out[i] = shape->area() / unit(sides);
    }
    float *volatile scratch = new float[n];
    delete[] scratch;
    Tile *volatile tile = new (std::nothrow) Tile;
    delete tile;
}
} // namespace demo

int main() { std::cout << "only the host prints this\n"; }
