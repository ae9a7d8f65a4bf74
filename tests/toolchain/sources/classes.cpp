// Classes, templates and, where they are on, exceptions.
namespace shapes {
struct Shape {
    virtual ~Shape() {}
    virtual float area() const = 0;
};

template <typename T, int Sides> struct Regular : virtual Shape {
    T side;
    explicit Regular(T side) : side(side) {}
    float area() const override { return side * side * Sides; }
    Regular operator+(const Regular &other) const { return Regular(side + other.side); }
};
} // namespace shapes

template <typename... Ts> auto total(Ts... values) { return (values + ...); }

struct Guard {
    Guard();
    ~Guard();
};
float measure(const shapes::Shape &, float (shapes::Shape::*)() const);

float run(int n) {
    Guard guard;
    auto doubled = [&](auto shape) { return measure(shape + shape, &shapes::Shape::area) * n; };
    return total(doubled(shapes::Regular<int, 3>(n)), doubled(shapes::Regular<double, 4>(0.5)));
}

#ifdef __cpp_exceptions
Guard global;

float careful(int n) noexcept {
    try {
        static Guard once;
        if (n < 0) throw shapes::Regular<int, 5>(n);
        return run(n);
    } catch (const shapes::Shape &shape) {
        return shape.area();
    } catch (...) {
        return 0;
    }
}
#endif
