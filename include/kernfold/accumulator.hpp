// Data that are pushed in chunks, and merged from workers. Part of kernfold.hpp.

#ifndef KERNFOLD_ACCUMULATOR_HPP
#define KERNFOLD_ACCUMULATOR_HPP

#include <cstdint>
#include <memory>
#include <vector>

#include "call.hpp"
#include "sample.hpp"

namespace kernfold {

/// A summary of all the data that it has been given. It goes wherever a `Sample` does:
/// `Kde().fit(accumulator)`. Copies are cheap and independent.
class Accumulator {
public:
    explicit Accumulator(std::size_t dimensions = 1, std::size_t memory = KERNFOLD_DEFAULT_MEMORY)
        : handle_(make(kernfold_accumulator_new, dimensions, memory)) {}

    Accumulator(const Accumulator &other)
        : handle_(make(kernfold_accumulator_copy, other.handle())) {}
    Accumulator(Accumulator &&) = default;
    Accumulator &operator=(const Accumulator &other) { return *this = Accumulator(other); }
    Accumulator &operator=(Accumulator &&) = default;

    static Accumulator from_bytes(const std::vector<std::uint8_t> &bytes) {
        return Accumulator(make(kernfold_accumulator_from_bytes, bytes.data(), bytes.size()));
    }

    std::vector<std::uint8_t> to_bytes() const {
        return detail::bytes(kernfold_accumulator_to_bytes, handle());
    }

    Accumulator &push(const Sample &chunk, const Exec &exec = {}) {
        detail::run(exec, [&](kernfold_exec raw) {
            const kernfold_sample sample = chunk.raw();
            detail::call(kernfold_accumulator_push, handle_.get(), &sample, &raw);
        });
        return *this;
    }

    Accumulator &merge(const Accumulator &other) {
        detail::call(kernfold_accumulator_merge, handle_.get(), other.handle());
        return *this;
    }

    kernfold_accumulator_info info() const {
        kernfold_accumulator_info result;
        detail::call(kernfold_accumulator_describe, handle(), &result, sizeof result);
        return result;
    }

    const kernfold_accumulator *handle() const { return handle_.get(); }
    operator Sample() const { return Sample(handle()); }

private:
    using Handle = std::unique_ptr<kernfold_accumulator, void (*)(kernfold_accumulator *)>;

    explicit Accumulator(Handle handle) : handle_(std::move(handle)) {}

    template <class Function, class... Args> static Handle make(Function function, Args... args) {
        return detail::own(detail::get<kernfold_accumulator *>(function, args...),
                           kernfold_accumulator_free);
    }

    Handle handle_;
};

} // namespace kernfold

#endif // KERNFOLD_ACCUMULATOR_HPP
