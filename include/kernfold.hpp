// Kernfold for C++17: kernfold.h with ownership and exceptions. MIT licence.
// kernfold.h documents what each option and result means.

#ifndef KERNFOLD_HPP
#define KERNFOLD_HPP

#include <cstdint>
#include <exception>
#include <functional>
#include <iterator>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "kernfold.h"

namespace kernfold {

using Index = std::optional<std::size_t>;
using Trial = kernfold_trial;

namespace detail {

inline Index index(std::int64_t raw) {
    return raw == KERNFOLD_NO_INDEX ? Index() : Index(static_cast<std::size_t>(raw));
}

inline std::string describe(const kernfold_error &error) {
    std::string text = error.message;
    if (error.row != KERNFOLD_NO_INDEX) text += " (row " + std::to_string(error.row) + ")";
    if (error.column != KERNFOLD_NO_INDEX) text += " (column " + std::to_string(error.column) + ")";
    return text;
}

} // namespace detail

/// Any failure that the library reports. `what()` names the cause and the place.
class Error : public std::runtime_error {
public:
    explicit Error(const kernfold_error &error)
        : std::runtime_error(detail::describe(error)), status(error.status),
          row(detail::index(error.row)), column(detail::index(error.column)) {}

    const char *name() const { return kernfold_status_name(status); }

    kernfold_status status;
    Index row, column;
};

/// Something that was found in the data, and what was done about it.
struct Note {
    explicit Note(const kernfold_note &note)
        : kind(note.kind), message(note.message), value(note.value), row(detail::index(note.row)),
          column(detail::index(note.column)) {}

    const char *name() const { return kernfold_note_name(kind); }

    kernfold_note_kind kind;
    std::string message;
    double value;
    Index row, column;
};

namespace detail {

template <class Function, class... Args> void call(Function function, Args... args) {
    kernfold_error error;
    if (function(args..., &error) != KERNFOLD_OK) throw Error(error);
}

/// Calls a function whose last argument before the error receives a `T`.
template <class T, class Function, class... Args> T get(Function function, Args... args) {
    T result{};
    call(function, args..., &result);
    return result;
}

/// Copies an array that a handle lends.
template <class Raw, class T = Raw, class Function, class... Args>
std::vector<T> copy(Function function, Args... args) {
    const Raw *first = nullptr;
    const auto count = get<std::size_t>(function, args..., &first);
    return std::vector<T>(first, first + count);
}

template <class Function, class Handle> double bandwidth(Function function, Handle *handle) {
    double value = 0;
    call(function, handle, &value, std::size_t{1}, nullptr);
    return value;
}

template <class T> std::unique_ptr<T, void (*)(T *)> own(T *handle, void (*release)(T *)) {
    return {handle, release};
}

template <class T> constexpr kernfold_element element() {
    constexpr bool integer = std::is_integral_v<T> && std::is_signed_v<T>;
    if constexpr (std::is_same_v<T, double>) return KERNFOLD_ELEMENT_F64;
    else if constexpr (std::is_same_v<T, float>) return KERNFOLD_ELEMENT_F32;
    else if constexpr (integer && sizeof(T) == 4) return KERNFOLD_ELEMENT_I32;
    else {
        static_assert(integer && sizeof(T) == 8, "use double, float, int32_t or int64_t");
        return KERNFOLD_ELEMENT_I64;
    }
}

template <class T> using IfContiguous = decltype(std::data(std::declval<const T &>()));

} // namespace detail

inline const char *version() { return kernfold_version(); }

/// A kernel, from its name or its `KERNFOLD_KERNEL_*` code.
struct Kernel {
    Kernel(kernfold_kernel raw) : code(raw) {}
    Kernel(const char *text) : code(detail::get<kernfold_kernel>(kernfold_kernel_parse, text)) {}
    Kernel(const std::string &text) : Kernel(text.c_str()) {}

    const char *name() const { return kernfold_kernel_name(code); }
    double pdf(double u) const { return detail::get<double>(kernfold_kernel_pdf, code, u); }

    kernfold_kernel_info info() const {
        kernfold_kernel_info result;
        detail::call(kernfold_kernel_describe, code, &result, sizeof result);
        return result;
    }

    kernfold_kernel code;
};

/// A way to select the bandwidth, from its name or its `KERNFOLD_METHOD_*` code.
struct Method {
    Method(kernfold_method raw) : code(raw) {}
    Method(const char *text) : code(detail::get<kernfold_method>(kernfold_method_parse, text)) {}
    Method(const std::string &text) : Method(text.c_str()) {}

    const char *name() const { return kernfold_method_name(code); }

    kernfold_method code;
};

inline double amise_bandwidth(double roughness, double n, Kernel kernel = KERNFOLD_KERNEL_GAUSSIAN) {
    return detail::get<double>(kernfold_amise_bandwidth, roughness, n, kernel.code);
}

/// A view of numbers. Like `std::string_view`, it must not outlive them.
struct Column : kernfold_column {
    template <class T>
    Column(const T *first, std::size_t count, std::ptrdiff_t step = 1)
        : kernfold_column{first, count, step, detail::element<T>()} {}

    template <class Container, class = detail::IfContiguous<Container>>
    Column(const Container &values)
        : Column(std::data(values), static_cast<std::size_t>(std::size(values))) {}
};

/// A view of observations, with their weights or counts.
class Sample {
public:
    Sample(Column values) : values_(values) {}

    template <class Container, class = detail::IfContiguous<Container>>
    Sample(const Container &values) : values_(values) {}

    Sample &weights(Column column) { weights_ = column; return *this; }
    Sample &counts(Column column) { counts_ = column; return *this; }
    Sample &drop_non_finite(bool drop = true) { drop_ = drop; return *this; }

private:
    friend class Kde;

    kernfold_sample raw() const {
        kernfold_sample sample{};
        sample.size = sizeof sample;
        sample.columns = &values_;
        sample.dimensions = 1;
        sample.drop_non_finite = drop_;
        if (weights_) sample.weights = &*weights_;
        if (counts_) sample.counts = &*counts_;
        return sample;
    }

    Column values_;
    std::optional<Column> weights_, counts_;
    bool drop_ = false;
};

/// How a call runs.
struct Exec {
    std::size_t threads = 0;
    /// Told the fraction done. Returns true to go on, false to cancel.
    std::function<bool(double)> progress;
};

namespace detail {

/// Runs `job` with `exec` in C's form. An exception must not unwind through the library, so one
/// from the callback cancels the call and is rethrown afterwards.
template <class Job> auto run(const Exec &exec, Job job) {
    struct State {
        const Exec &exec;
        std::exception_ptr thrown;
    } state{exec, nullptr};
    const kernfold_progress relay = [](double fraction, void *context) -> std::int32_t {
        auto &shared = *static_cast<State *>(context);
        try {
            return !shared.exec.progress(fraction);
        } catch (...) {
            shared.thrown = std::current_exception();
            return 1;
        }
    };
    try {
        return job(kernfold_exec{exec.threads, exec.progress ? relay : nullptr, &state});
    } catch (const Error &) {
        if (state.thrown) std::rethrow_exception(state.thrown);
        throw;
    }
}

} // namespace detail

/// Where to show an estimate: set `from`, `to`, `cut` or `nodes`.
struct Window : kernfold_window {
    Window() : kernfold_window(kernfold_window_default()) {}
};

/// An estimate `y` at the nodes `x`.
struct View {
    std::vector<double> x, y;
    std::vector<Note> notes;
};

/// A selected bandwidth, and the evidence for it.
struct Selection {
    double bandwidth;
    kernfold_method method;
    std::vector<Trial> curve, minima;
    std::vector<Note> notes;
};

/// An immutable density estimate. Copies are cheap, and threads may share one.
class Fit {
public:
    /// Takes over a handle from the C interface.
    explicit Fit(kernfold_fit *owned) : handle_(owned, kernfold_fit_free) {}

    static Fit from_bytes(const std::vector<std::uint8_t> &bytes) {
        return Fit(detail::get<kernfold_fit *>(kernfold_fit_from_bytes, bytes.data(), bytes.size()));
    }

    std::vector<std::uint8_t> to_bytes() const {
        const auto bytes = detail::own(
            detail::get<kernfold_bytes *>(kernfold_fit_to_bytes, handle()), kernfold_bytes_free);
        return detail::copy<std::uint8_t>(kernfold_bytes_data, bytes.get());
    }

    const kernfold_fit *handle() const { return handle_.get(); }
    double bandwidth() const { return detail::bandwidth(kernfold_fit_bandwidth, handle()); }

    kernfold_fit_info info() const {
        kernfold_fit_info result;
        detail::call(kernfold_fit_describe, handle(), &result, sizeof result);
        return result;
    }

    std::vector<Note> notes() const {
        return detail::copy<kernfold_note, Note>(kernfold_fit_notes, handle());
    }

    double operator()(double x) const { return pdf(x); }
    double pdf(double x) const { return detail::get<double>(kernfold_fit_pdf, handle(), x); }
    double log_pdf(double x) const { return detail::get<double>(kernfold_fit_log_pdf, handle(), x); }

    std::vector<double> pdf(Column points, const Exec &exec = {}) const {
        return evaluate(KERNFOLD_QUANTITY_PDF, points, exec);
    }

    std::vector<double> log_pdf(Column points, const Exec &exec = {}) const {
        return evaluate(KERNFOLD_QUANTITY_LOG_PDF, points, exec);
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
    std::vector<double> evaluate(kernfold_quantity quantity, Column points, const Exec &exec) const {
        return detail::run(exec, [&](kernfold_exec raw) {
            std::vector<double> values(points.length);
            detail::call(kernfold_fit_evaluate, handle(), quantity, &points, 1u, values.data(),
                         values.size(), &raw);
            return values;
        });
    }

    std::shared_ptr<const kernfold_fit> handle_;
};

/// Options, and the calls that take them: `Kde().method("lscv").fit(x)`.
class Kde {
public:
    Kde() { detail::call(kernfold_options_init, &options_, sizeof options_); }

    Kde &kernel(Kernel chosen) { options_.kernel = chosen.code; return *this; }
    Kde &method(Method chosen) { options_.method = chosen.code; bandwidth_.reset(); return *this; }
    Kde &bandwidth(double h) { bandwidth_ = h; return *this; }
    Kde &adjust(double factor) { options_.adjust = factor; return *this; }
    Kde &tol(double fraction) { options_.tol = fraction; return *this; }
    Kde &threads(std::size_t most) { exec_.threads = most; return *this; }
    Kde &progress(std::function<bool(double)> f) { exec_.progress = std::move(f); return *this; }

    Fit fit(const Sample &sample) const {
        return Fit(run(sample, [](auto... input) {
            return detail::get<kernfold_fit *>(kernfold_fit_new, input...);
        }));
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
            if (bandwidth_) options.bandwidth = &*bandwidth_;
            const kernfold_sample raw = sample.raw();
            return job(&raw, &std::as_const(options));
        });
    }

    kernfold_options options_;
    std::optional<double> bandwidth_;
    Exec exec_;
};

/// The default fit.
inline Fit kde(const Sample &sample) { return Kde().fit(sample); }

} // namespace kernfold

#endif // KERNFOLD_HPP
