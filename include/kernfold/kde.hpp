// From data to a fit. Part of kernfold.hpp.

#ifndef KERNFOLD_KDE_HPP
#define KERNFOLD_KDE_HPP

#include <functional>
#include <limits>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "fit.hpp"
#include "names.hpp"

namespace kernfold {

using Trial = kernfold_trial;

/// A selected bandwidth, and the evidence for it.
struct Selection {
    double bandwidth;
    kernfold_method method;
    std::vector<Trial> curve, minima;
    std::vector<Note> notes;
};

/// Options, and the calls that take them: `Kde().method("lscv").fit(x)`.
class Kde {
public:
    Kde() { detail::call(kernfold_options_init, &options_, sizeof options_); }

    Kde &kernel(Kernel chosen) { options_.kernel = chosen.code; return *this; }
    Kde &method(Method chosen) { options_.method = chosen.code; bandwidth_.reset(); return *this; }
    Kde &bandwidth(double h) { bandwidth_ = h; return *this; }
    Kde &adjust(double factor) { options_.adjust = factor; return *this; }
    Kde &adaptive(double sensitivity = 0.5) { options_.adaptive = sensitivity; return *this; }
    Kde &lower(double bound) { support_.lower = bound; return *this; }
    Kde &upper(double bound) { support_.upper = bound; return *this; }
    Kde &bounds(double from, double to) { return lower(from).upper(to); }
    Kde &boundary(Boundary chosen) { support_.boundary = chosen.code; return *this; }
    Kde &tol(double fraction) { options_.tol = fraction; return *this; }
    Kde &threads(std::size_t most) { exec_.threads = most; return *this; }
    Kde &progress(std::function<bool(double)> f) { exec_.progress = std::move(f); return *this; }

    Fit fit(const Sample &sample) const {
        return Fit(run(sample, [](auto... input) {
            return detail::get<kernfold_fit *>(kernfold_fit_new, input...);
        }));
    }

    /// A fit at each of the bandwidths `h`, from one pass over the data.
    std::vector<Fit> fit_each(const Sample &sample, const std::vector<double> &h) const {
        // Frees the handles that no `Fit` has taken over, should memory run out on the way.
        struct Handles : std::vector<kernfold_fit *> {
            using vector::vector;
            ~Handles() { for (kernfold_fit *handle : *this) kernfold_fit_free(handle); }
        } handles(h.size());
        run(sample, [&](auto... input) {
            detail::call(kernfold_fit_each, input..., h.data(), h.size(), handles.data());
        });
        std::vector<Fit> fits;
        for (auto &handle : handles) fits.push_back(Fit(std::exchange(handle, nullptr)));
        return fits;
    }

    Selection select(const Sample &sample) const {
        const auto make = [](auto... input) {
            return detail::get<kernfold_selection *>(kernfold_select, input...);
        };
        const auto found = detail::own(run(sample, make), kernfold_selection_free);
        return {detail::bandwidth(kernfold_selection_bandwidth, found.get()),
                detail::get<kernfold_method>(kernfold_selection_method, found.get()),
                detail::copy<Trial>(kernfold_selection_curve, found.get()),
                detail::copy<Trial>(kernfold_selection_minima, found.get()),
                detail::copy<kernfold_note, Note>(kernfold_selection_notes, found.get())};
    }

    std::vector<double> cv_score(const Sample &sample, const std::vector<double> &h) const {
        return run(sample, [&](auto... input) {
            std::vector<double> scores(h.size());
            detail::call(kernfold_cv_score, input..., h.data(), h.size(), scores.data());
            return scores;
        });
    }

private:
    /// Runs `job` with pointers to the sample and the options in C's form.
    template <class Job>
    std::invoke_result_t<Job, const kernfold_sample *, const kernfold_options *>
    run(const Sample &sample, Job job) const {
        return detail::run(exec_, [&](kernfold_exec exec) {
            kernfold_options options = options_;
            options.exec = exec;
            options.support = &support_;
            if (bandwidth_) options.bandwidth = &*bandwidth_;
            const kernfold_sample raw = sample.raw();
            return job(&raw, &std::as_const(options));
        });
    }

    static constexpr double unbounded = std::numeric_limits<double>::infinity();

    kernfold_options options_;
    kernfold_support support_{-unbounded, unbounded, KERNFOLD_BOUNDARY_LINEAR};
    std::optional<double> bandwidth_;
    Exec exec_;
};

/// The default fit.
inline Fit kde(const Sample &sample) { return Kde().fit(sample); }

} // namespace kernfold

#endif // KERNFOLD_KDE_HPP
