// Views of the caller's data. Part of kernfold.hpp.

#ifndef KERNFOLD_SAMPLE_HPP
#define KERNFOLD_SAMPLE_HPP

#include <cstddef>
#include <iterator>
#include <optional>
#include <type_traits>
#include <utility>

#include "../kernfold.h"

namespace kernfold {

namespace detail {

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

/// A view of numbers. Like `std::string_view`, it must not outlive them.
struct Column : kernfold_column {
    template <class T>
    Column(const T *first, std::size_t count, std::ptrdiff_t step = 1)
        : kernfold_column{first, count, step, detail::element<T>()} {}

    template <class Container, class = detail::IfContiguous<Container>>
    Column(const Container &values)
        : Column(std::data(values), static_cast<std::size_t>(std::size(values))) {}
};

/// A view of observations, with their weights or counts, and their chains.
class Sample {
public:
    Sample(Column values) : values_(values) {}

    template <class Container, class = detail::IfContiguous<Container>>
    Sample(const Container &values) : values_(values) {}

    /// What an `Accumulator` converts to.
    explicit Sample(const kernfold_accumulator *accumulator)
        : values_(static_cast<const double *>(nullptr), 0), accumulator_(accumulator) {}

    Sample &weights(Column column) { weights_ = column; return *this; }
    Sample &counts(Column column) { counts_ = column; return *this; }
    Sample &chains(Column labels) { chains_ = labels; return *this; }
    Sample &one_chain() { one_chain_ = true; chains_.reset(); return *this; }
    Sample &drop_non_finite(bool drop = true) { drop_ = drop; return *this; }

    /// The sample in C's form, which points into this one.
    kernfold_sample raw() const {
        kernfold_sample sample{};
        sample.size = sizeof sample;
        sample.accumulator = accumulator_;
        if (!accumulator_) sample.columns = &values_;
        sample.dimensions = 1;
        sample.drop_non_finite = drop_;
        sample.one_chain = one_chain_;
        if (weights_) sample.weights = &*weights_;
        if (counts_) sample.counts = &*counts_;
        if (chains_) sample.chains = &*chains_;
        return sample;
    }

private:
    Column values_;
    const kernfold_accumulator *accumulator_ = nullptr;
    std::optional<Column> weights_, counts_, chains_;
    bool drop_ = false, one_chain_ = false;
};

} // namespace kernfold

#endif // KERNFOLD_SAMPLE_HPP
