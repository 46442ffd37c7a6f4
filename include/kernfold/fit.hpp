// An estimate, and all that can be asked of it. Part of kernfold.hpp.

#ifndef KERNFOLD_FIT_HPP
#define KERNFOLD_FIT_HPP

#include <cstdint>
#include <memory>
#include <vector>

#include "call.hpp"
#include "sample.hpp"

namespace kernfold {

/// Where to show an estimate: set `from`, `to`, `cut` or `nodes`.
struct Window : kernfold_window {
    Window() : kernfold_window(kernfold_window_default()) {}
};

/// An estimate `y` at the nodes `x`.
struct View {
    std::vector<double> x, y;
    std::vector<Note> notes;
};

/// A local maximum.
struct Mode {
    double x, density;
};

/// The shortest set that holds a probability. The density is at least `level` inside it.
struct Region {
    double level;
    std::vector<kernfold_interval> intervals;
};

/// The limits of a variability band, at each point asked for.
struct Band {
    std::vector<double> lower, upper;
};

/// An immutable density estimate. Copies are cheap, and threads may share one.
class Fit {
public:
    /// Takes over a handle from the C interface.
    explicit Fit(kernfold_fit *owned) : handle_(owned, kernfold_fit_free) {}

    static Fit from_bytes(const std::vector<std::uint8_t> &bytes) {
        return Fit(
            detail::get<kernfold_fit *>(kernfold_fit_from_bytes, bytes.data(), bytes.size()));
    }

    std::vector<std::uint8_t> to_bytes() const {
        return detail::bytes(kernfold_fit_to_bytes, handle());
    }

    const kernfold_fit *handle() const { return handle_.get(); }
    double bandwidth() const { return detail::bandwidth(kernfold_fit_bandwidth, handle()); }

    kernfold_fit_info info() const {
        kernfold_fit_info result;
        detail::call(kernfold_fit_describe, handle(), &result, sizeof result);
        return result;
    }

    kernfold_support support() const {
        return detail::get<kernfold_support>(kernfold_fit_support, handle(), 0u);
    }

    std::vector<Note> notes() const {
        return detail::copy<kernfold_note, Note>(kernfold_fit_notes, handle());
    }

    double operator()(double x) const { return pdf(x); }
    double pdf(double x) const { return at(kernfold_fit_pdf, x); }
    double log_pdf(double x) const { return at(kernfold_fit_log_pdf, x); }
    double cdf(double x) const { return at(kernfold_fit_cdf, x); }
    double quantile(double p) const { return at(kernfold_fit_quantile, p); }
    double derivative(double x) const { return derivative(Column(&x, 1))[0]; }
    double second_derivative(double x) const { return second_derivative(Column(&x, 1))[0]; }
    double local_bandwidth(double x) const { return local_bandwidth(Column(&x, 1))[0]; }

    std::vector<double> pdf(Column points, const Exec &exec = {}) const {
        return evaluate(KERNFOLD_QUANTITY_PDF, points, exec);
    }

    std::vector<double> log_pdf(Column points, const Exec &exec = {}) const {
        return evaluate(KERNFOLD_QUANTITY_LOG_PDF, points, exec);
    }

    std::vector<double> cdf(Column points, const Exec &exec = {}) const {
        return evaluate(KERNFOLD_QUANTITY_CDF, points, exec);
    }

    std::vector<double> quantile(Column probabilities, const Exec &exec = {}) const {
        return evaluate(KERNFOLD_QUANTITY_QUANTILE, probabilities, exec);
    }

    std::vector<double> derivative(Column points, const Exec &exec = {}) const {
        return evaluate(KERNFOLD_QUANTITY_DERIVATIVE, points, exec);
    }

    std::vector<double> second_derivative(Column points, const Exec &exec = {}) const {
        return evaluate(KERNFOLD_QUANTITY_SECOND_DERIVATIVE, points, exec);
    }

    std::vector<double> local_bandwidth(Column points, const Exec &exec = {}) const {
        return evaluate(KERNFOLD_QUANTITY_BANDWIDTH, points, exec);
    }

    double mean() const { return moment(kernfold_fit_mean); }
    double variance() const { return moment(kernfold_fit_variance); }

    /// Highest first.
    std::vector<Mode> modes() const {
        const auto found = detail::own(detail::get<kernfold_modes *>(kernfold_fit_modes, handle()),
                                       kernfold_modes_free);
        const auto x = detail::copy<double>(kernfold_modes_positions, found.get(), 0u);
        const auto density = detail::copy<double>(kernfold_modes_densities, found.get());
        std::vector<Mode> result;
        for (std::size_t i = 0; i < x.size(); i++) result.push_back({x[i], density[i]});
        return result;
    }

    Region hdr(double probability) const {
        const auto found =
            detail::own(detail::get<kernfold_region *>(kernfold_fit_hdr, handle(), probability),
                        kernfold_region_free);
        return {detail::get<double>(kernfold_region_level, found.get()),
                detail::copy<kernfold_interval>(kernfold_region_intervals, found.get())};
    }

    std::vector<double> draw(std::size_t count, std::uint64_t seed, const Exec &exec = {}) const {
        return detail::fill(count, exec, kernfold_fit_draw, handle(), seed, count);
    }

    Band band(Column points, double level = 0.95, const Exec &exec = {}) const {
        return detail::run(exec, [&](kernfold_exec raw) {
            Band limits{std::vector<double>(points.length), std::vector<double>(points.length)};
            detail::call(kernfold_fit_band, handle(), level, &points, 1u, limits.lower.data(),
                         limits.upper.data(), points.length, &raw);
            return limits;
        });
    }

    View view(const Window &window = {}, const Exec &exec = {}) const {
        const auto make = [&](kernfold_exec raw) {
            return detail::get<kernfold_view *>(kernfold_fit_view, handle(), &window, 1u, &raw);
        };
        const auto shown = detail::own(detail::run(exec, make), kernfold_view_free);
        return {detail::copy<double>(kernfold_view_nodes, shown.get(), 0u),
                detail::copy<double>(kernfold_view_values, shown.get()),
                detail::copy<kernfold_note, Note>(kernfold_view_notes, shown.get())};
    }

private:
    std::vector<double> evaluate(kernfold_quantity quantity, Column points,
                                 const Exec &exec) const {
        return detail::fill(points.length, exec, kernfold_fit_evaluate, handle(), quantity, &points,
                            1u);
    }

    template <class Function> double at(Function function, double x) const {
        return detail::get<double>(function, handle(), x);
    }

    template <class Function> double moment(Function function) const {
        double value = 0;
        detail::call(function, handle(), &value, 1u);
        return value;
    }

    std::shared_ptr<const kernfold_fit> handle_;
};

} // namespace kernfold

#endif // KERNFOLD_FIT_HPP
