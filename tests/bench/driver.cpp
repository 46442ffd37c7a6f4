// The driver for C++. See plan.py.

#include <kernfold.hpp>

#include "plan.h"

using namespace kernfold;

// The call to time, which returns the middle value of its answer.
struct Task : std::function<double()> {
    using function::function;
};

namespace {

double middle(const std::vector<double> &values) { return values[values.size() / 2]; }

Kde options_of(const Case &plan) {
    Kde kde = Kde().kernel(plan.kernel);
    if (is(plan.bandwidth, "given")) kde.bandwidth(plan.h);
    else kde.method(plan.bandwidth);
    if (has(&plan, "adaptive")) kde.adaptive();
    for (size_t axis = 0; axis < plan.dim; axis++) {
        if (has(&plan, "bounded")) kde.lower(0, axis);
        if (has(&plan, "log")) kde.transform("log", axis);
        if (has(&plan, "periodic"))
            kde.bounds(-HALF_PERIOD, HALF_PERIOD, axis).boundary("periodic", axis);
    }
    return kde;
}

// The task refers to the three arrays.
Task task_of(const Case &plan, const double *x, Column shares, Column labels) {
    const size_t n = plan.n, dim = plan.dim;
    const std::string call = plan.call;
    const Kde kde = options_of(plan);
    const auto column = [=](size_t axis) { return Column(x + axis * n, n); };
    const auto rows = [=](size_t first, size_t count) {
        return Columns::strided(x + first, count, dim, 1, static_cast<std::ptrdiff_t>(n));
    };
    Sample sample(rows(0, n));
    if (has(&plan, "weights")) sample.weights(shares);
    if (has(&plan, "counts")) sample.counts(labels);
    if (has(&plan, "chains")) sample.chains(labels);
    if (has(&plan, "clusters")) sample.clusters(labels);

    Window window;
    window.nodes = plan.nodes;
    const auto curve = [=](const Fit &fit) { return middle(fit.view(window).y); };
    const auto grid = [=](const JointFit &fit) {
        return middle(fit.view(std::vector(fit.dimensions(), window)).values);
    };
    const auto heights = [=](const Sample &data) {
        return dim == 1 ? curve(kde.fit(data)) : grid(kde.fit_joint(data));
    };
    const auto first_heights = [=](const std::vector<Outcome> &fits) {
        double first = NAN;
        for (auto fit = fits.rbegin(); fit != fits.rend(); ++fit) {
            if (const auto *failure = std::get_if<Error>(&*fit)) throw *failure;
            first = fit->index() == 0 ? curve(std::get<Fit>(*fit)) : grid(std::get<JointFit>(*fit));
        }
        return first;
    };
    const auto panels = [=](bool with_pairs) {
        std::vector<std::pair<Kde, Sample>> jobs;
        for (size_t i = 0; i < dim; i++) jobs.emplace_back(kde, column(i));
        for (size_t i = 0; with_pairs && i < dim; i++)
            for (size_t j = 0; j < i; j++) jobs.emplace_back(kde, Sample{column(j), column(i)});
        return Kde::fit_batch(jobs);
    };

    if (call == "fit") return [=] { return heights(sample); };
    if (call == "select" && dim == 1) return [=] { return kde.select(sample).bandwidth; };
    if (call == "select") return [=] { return middle(kde.select_joint(sample).matrix); };
    if (call == "cv") return [=, h = plan.h] { return kde.cv_score(sample, {h})[0]; };
    if (call == "each")
        return [=, h = plan.h] {
            std::vector<double> bandwidths, middles;
            for (double factor : EACH_FACTORS) bandwidths.push_back(factor * h);
            for (const Fit &fit : kde.fit_each(sample, bandwidths)) middles.push_back(curve(fit));
            return middles.back();
        };
    if (call == "accumulate")
        return [=] {
            Accumulator accumulator(dim);
            for (size_t first = 0; first < n; first += CHUNK_ROWS)
                accumulator.push(rows(first, std::min<size_t>(n - first, CHUNK_ROWS)));
            return heights(accumulator);
        };
    if (call == "store" && dim == 1)
        return [=] { return curve(Fit::from_bytes(kde.fit(sample).to_bytes())); };
    if (call == "store")
        return [=] { return grid(JointFit::from_bytes(kde.fit_joint(sample).to_bytes())); };
    if (call == "groups")
        return [=] {
            return first_heights(kde.fit_groups(sample, labels, (n - 1) / GROUP_ROWS + 1));
        };
    if (call == "corner") return [=] { return first_heights(panels(true)); };
    if (call == "table")
        return [=] {
            std::vector<double> highest;
            for (const Outcome &outcome : panels(false)) {
                const Fit &fit = std::get<Fit>(outcome);
                fit.median(), fit.mean(), fit.variance(), fit.hdr(PROBABILITY);
                highest.push_back(fit.modes()[0].x);
            }
            return middle(highest);
        };
    if (call == "hdr") return [=] { return kde.fit(sample).hdr(PROBABILITY).level; };
    const auto middle_mode = [](const auto &modes) { return modes[modes.size() / 2].density; };
    if (call == "modes" && dim == 1) return [=] { return middle_mode(kde.fit(sample).modes()); };
    if (call == "modes") return [=] { return middle_mode(kde.fit_joint(sample).modes()); };
    if (call == "bands")
        return [=] {
            const Fit fit = kde.fit(sample);
            return middle(fit.band(fit.view(window).x, PROBABILITY).upper);
        };
    if (call == "marginal") return [=] { return curve(kde.fit_joint(sample).marginal(0)); };
    if (call == "conditional")
        return [=] { return curve(kde.fit_joint(sample).conditional({{0, 0.0}})); };
    if (call == "scores")
        return [=] { return middle(kde.fit_joint(sample).log_pdf(rows(0, SCORED_ROWS))); };
    if (call == "fitted")
        return [=] { return middle(kde.fitted(sample, true, KERNFOLD_QUANTITY_LOG_PDF)); };
    if (call == "test")
        return [=] { return kde_test(rows(0, n / 2), rows(n / 2, n / 2), 1, REPLICATES).statistic; };
    if (call == "contours") return [=] { return kde.fit_joint(sample).contour(PROBABILITY).level; };
    if (call == "normal" || call == "gamma")
        return [=] {
            const DistFit fit = fit_dist(sample, call);
            return fit.parameters[fit.count / 2];
        };

    if (dim > 1) {
        const JointFit fit = kde.fit_joint(sample);
        if (call == "predict") return [=] { return middle(fit.pdf(rows(0, n))); };
        return [=] { return middle(fit.draw(n, 1)); };
    }
    const Fit fit = kde.fit(sample);
    if (call == "predict") return [=] { return middle(fit.pdf(column(0))); };
    if (call == "cdf") return [=] { return middle(fit.cdf(column(0))); };
    if (call == "quantile") return [=] { return middle(fit.quantile(shares)); };
    return [=] { return middle(fit.draw(n, 1)); };
}

void time_case(const Case *plan, const double *x) {
    double *shares = read_doubles(plan->shares, plan->n);
    int32_t *labels = make_labels(plan);
    try {
        const Task task = task_of(*plan, x, {shares, plan->n}, {labels, plan->n});
        measure(plan, "cpp", [](const Task *call) { return (*call)(); }, &task);
    } catch (const Error &refusal) {
        report_refusal(plan, "cpp", refusal.what());
    }
    free(shares);
    free(labels);
}

} // namespace

int main() { for_each_case(time_case); }
