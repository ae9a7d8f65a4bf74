// The standard library's containers and algorithms, and exceptions.
#include <algorithm>
#include <array>
#include <complex>
#include <functional>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <vector>

static double checked(double x) {
    if (x < 0) throw std::domain_error("negative");
    return x;
}

void run(double *out, const double *in, const char *key, int n) {
    std::vector<double> values;
    for (int i = 0; i < n; i++) values.push_back(checked(in[i]));
    std::sort(values.begin(), values.end());
    std::function<double(double)> scale = [n](double x) { return x / n; };
    std::optional<double> middle = n > 0 ? std::optional(values.at(n / 2)) : std::nullopt;
    std::array<double, 2> pair{in[0], in[1]};
    std::complex<double> z(pair.at(n), middle.value());
    out[0] = scale(std::accumulate(values.begin(), values.end(), 0.0));
    out[1] = std::abs(std::exp(z) * z / std::sqrt(z)) + (std::string_view(key).substr(n) == "mean");
}
