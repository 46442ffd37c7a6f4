// Parametric fits. Part of kernfold.hpp.

#ifndef KERNFOLD_PARAMETRIC_HPP
#define KERNFOLD_PARAMETRIC_HPP

#include <vector>

#include "names.hpp"
#include "sample.hpp"

namespace kernfold {

/// A fitted member of a parametric family. It is plain data.
struct DistFit : kernfold_dist {
    /// Null if there is no such parameter.
    const char *parameter_name(std::size_t index) const {
        return kernfold_family_parameter_name(family, index);
    }

    double operator()(double x) const { return pdf(x); }
    double pdf(double x) const { return pdf(Column(&x, 1))[0]; }
    double log_pdf(double x) const { return log_pdf(Column(&x, 1))[0]; }

    std::vector<double> pdf(Column points, const Exec &exec = {}) const {
        return evaluate(false, points, exec);
    }

    std::vector<double> log_pdf(Column points, const Exec &exec = {}) const {
        return evaluate(true, points, exec);
    }

private:
    std::vector<double> evaluate(bool take_log, Column points, const Exec &exec) const {
        return detail::fill(points.length, exec, kernfold_dist_pdf, family, parameters, count,
                            take_log, &points);
    }
};

inline DistFit fit_dist(const Sample &sample, Family family,
                        Estimation method = KERNFOLD_ESTIMATION_MLE, const Exec &exec = {}) {
    return detail::run(exec, [&](kernfold_exec raw) {
        const kernfold_sample rows = sample.raw();
        kernfold_dist fit;
        detail::call(kernfold_dist_fit, &rows, family.code, method.code, &fit, sizeof fit, &raw);
        return DistFit{fit};
    });
}

} // namespace kernfold

#endif // KERNFOLD_PARAMETRIC_HPP
