// The C++ accumulator.

#include <kernfold.hpp>

#include "support.h"

using namespace kernfold;

int main() {
    const std::vector<double> x(eruptions(), eruptions() + ERUPTIONS);
    Accumulator first, second(1, KERNFOLD_MIN_MEMORY);
    first.push(Column(x.data(), 100));
    second.push(Column(x.data() + 100, ERUPTIONS - 100));

    Accumulator all = first;
    all.merge(Accumulator::from_bytes(second.to_bytes()));
    CHECK(first.info().observations == 100 && all.info().observations == ERUPTIONS);
    CHECK(kde(all).to_bytes() == kde(x).to_bytes());
    NEAR(Kde().method("lscv").select(all).bandwidth, ERUPTIONS_LSCV, 1e-4);

    first = all;
    try {
        first.push(std::vector<double>{1, NAN});
        CHECK(!"a NaN is refused");
    } catch (const Error &failure) {
        CHECK(failure.row == 1u && first.to_bytes() == all.to_bytes());
    }
}
