/* Kernfold: kernel density estimation. MIT licence.
 *
 * Generated from src/ffi by `make header`; do not edit.
 * The rules that all functions follow (errors, ownership, threads) are in docs/c.md.
 */

#ifndef KERNFOLD_H
#define KERNFOLD_H

#include <stddef.h>
#include <stdint.h>

// The `row` or `column` of an error or note that is about no particular one.
#define KERNFOLD_NO_INDEX -1

// The room for an error's message, with its terminating NUL.
#define KERNFOLD_MESSAGE_SIZE 512

// The most rows that a column may have: 2^36.
#define KERNFOLD_MAX_ROWS 68719476736

// The most columns for anything that needs a grid.
#define KERNFOLD_MAX_DIMENSIONS 3

// The most columns that a sample may have.
#define KERNFOLD_MAX_COLUMNS 16

// The most bandwidths that `kernfold_fit_each` takes.
#define KERNFOLD_MAX_FITS 1024

// The most groups that `kernfold_fit_groups` takes: 2^24.
#define KERNFOLD_MAX_GROUPS 16777216

// The most nodes that a view may have, over all of its axes: 2^26.
#define KERNFOLD_MAX_NODES 67108864

// Asks for an accumulator's default budget: 32, 128 or 256 MiB in 1, 2 or 3 dimensions.
#define KERNFOLD_DEFAULT_MEMORY 0

// The least budget of an accumulator.
#define KERNFOLD_MIN_MEMORY 262144

// The greatest budget of an accumulator.
#define KERNFOLD_MAX_MEMORY 2147483647

// The room for parameters in a `kernfold_dist`. No family has more than 2 so far.
#define KERNFOLD_MAX_PARAMETERS 4

// The room for their covariance.
#define KERNFOLD_MAX_COVARIANCES (KERNFOLD_MAX_PARAMETERS * KERNFOLD_MAX_PARAMETERS)

// A summary of all the data that it has been given, within a budget of memory. To fit from it,
// set `kernfold_sample.accumulator`. A call that fails leaves it as it was. While one thread
// changes it, no other may use it. Free it with `kernfold_accumulator_free`.
typedef struct kernfold_accumulator kernfold_accumulator;

// A stored form. Free it with `kernfold_bytes_free`.
typedef struct kernfold_bytes kernfold_bytes;

// The boundary of the smallest 2-D region that holds a given probability. Free it with
// `kernfold_contour_free`.
typedef struct kernfold_contour kernfold_contour;

// A density estimate. It keeps no pointer to the data. Free it with `kernfold_fit_free`.
typedef struct kernfold_fit kernfold_fit;

// The local maxima of an estimate, highest first. Free them with `kernfold_modes_free`.
typedef struct kernfold_modes kernfold_modes;

// The smallest set that holds a given probability. Free it with `kernfold_region_free`.
typedef struct kernfold_region kernfold_region;

// A selected bandwidth, and the evidence for it. Free it with `kernfold_selection_free`.
typedef struct kernfold_selection kernfold_selection;

// The result of `kernfold_kde_test`. Free it with `kernfold_test_free`.
typedef struct kernfold_test kernfold_test;

// An estimate at the nodes of a window. Free it with `kernfold_view_free`.
typedef struct kernfold_view kernfold_view;

// `KERNFOLD_OK`, or one of `KERNFOLD_ERROR_*`. Later versions may add errors.
typedef int32_t kernfold_status;

// One of `KERNFOLD_NOTE_*`. Later versions may add kinds.
typedef int32_t kernfold_note_kind;

// One of `KERNFOLD_KERNEL_*`. Every kernel is scaled to have standard deviation 1.
typedef int32_t kernfold_kernel;

// Why a call failed. It is written only on failure, and needs no freeing.
typedef struct {
    // The status that the call returned.
    kernfold_status status;
    // Bit j is set if column j shares the fault, as when `column` is collinear with it.
    uint32_t related;
    // The row at fault, from 0, or `KERNFOLD_NO_INDEX`.
    int64_t row;
    // The column at fault, from 0, or `KERNFOLD_NO_INDEX`.
    int64_t column;
    // The cause, in UTF-8. It leaves out the row and column.
    char message[KERNFOLD_MESSAGE_SIZE];
} kernfold_error;

// A kernel's constants, at standard deviation 1.
typedef struct {
    // The size of this struct; the library sets it.
    size_t size;
    // R(K), the integral of the kernel's square.
    double roughness;
    // Half the width of the support; infinite for the Gaussian.
    double half_width;
    // The efficiency relative to the Epanechnikov kernel.
    double efficiency;
    // R(K) / sigma^4, the kernel's part in the asymptotically best bandwidth.
    double amise_constant;
} kernfold_kernel_info;

// One of `KERNFOLD_METHOD_*`.
typedef int32_t kernfold_method;

// One of `KERNFOLD_BOUNDARY_*`: what an estimate does at a bound.
typedef int32_t kernfold_boundary;

// One of `KERNFOLD_SHAPE_*`: which bandwidth matrices a selector chooses among.
typedef int32_t kernfold_shape;

// One of `KERNFOLD_TRANSFORM_*`: the scale on which an axis is estimated. The fit is still a
// density of the original variable. Only its bandwidth and `tol` are on the transformed scale.
typedef int32_t kernfold_transform;

// Hard limits along one axis. The estimate has no mass beyond them, and an observation there is
// an error.
typedef struct {
    // The lower bound, or `-INFINITY`.
    double lower;
    // The upper bound, or `INFINITY`.
    double upper;
    // What the estimate does at a finite bound.
    kernfold_boundary boundary;
} kernfold_support;

// Told the fraction done, now and then in a long call, on the calling thread only. Returns 0
// to go on, or anything else to cancel. It must return: no exception and no `longjmp`.
typedef int32_t (*kernfold_progress)(double fraction, void *context);

// How a call runs, which never changes its result. All zero is the default.
typedef struct {
    // The most threads to use, or 0 to leave that to the library.
    size_t threads;
    // The progress callback, or null.
    kernfold_progress progress;
    // Passed to `progress`.
    void *context;
} kernfold_exec;

// How to fit. Fill it with `kernfold_options_init`, then change what you need.
typedef struct {
    // The size of this struct; `kernfold_options_init` sets it.
    size_t size;
    // Default: `KERNFOLD_KERNEL_GAUSSIAN`.
    kernfold_kernel kernel;
    // How to select the bandwidth when none is given. Default: `KERNFOLD_METHOD_NONE`.
    kernfold_method method;
    // A given bandwidth: one h, the kernel's standard deviation; an h for each axis; or the
    // matrix H, the kernel's covariance. Default: null, to select it.
    const double *bandwidth;
    // The number of values at `bandwidth`: 1, the number of axes, or its square. Default: 1.
    size_t bandwidth_length;
    // A factor on the bandwidth, given or selected. Default: 1.
    double adjust;
    // The greatest error, as a fraction of the estimate's peak; 0 asks for the direct sum.
    // Default: NaN, which stands for 1e-4 in one dimension, 1e-3 in two and 1e-2 in three.
    // With more columns it is a fraction of each value, and 1e-2 by default.
    double tol;
    // The bounds, one `kernfold_support` for each axis. Default: null, for none.
    const kernfold_support *support;
    // The number of axes at `support`. Default: 1.
    size_t support_length;
    // Threads, progress and cancelling.
    kernfold_exec exec;
    // The adaptive estimator's sensitivity, in [0, 1]; 0.5 is usual. Default: 0, for a fixed h.
    double adaptive;
    // Which matrices to select among, in two or three dimensions. Default:
    // `KERNFOLD_SHAPE_DEFAULT`.
    kernfold_shape shape;
    // Unused.
    int32_t reserved;
    // The scale on which to estimate, one `kernfold_transform` for each axis. It starts from that
    // axis's bounds. Default: null, for none.
    const kernfold_transform *transform;
    // The number of axes at `transform`. Default: 1.
    size_t transform_length;
} kernfold_options;

// One of `KERNFOLD_ELEMENT_*`: the type of a column's values.
typedef int32_t kernfold_element;

// A view of numbers in the caller's memory. Value i is `data[i * stride]`.
typedef struct {
    // The first value.
    const void *data;
    // The number of values.
    size_t length;
    // The step between values, in elements: 1 for an array. It may be negative, but not 0.
    ptrdiff_t stride;
    // The type of the values.
    kernfold_element element;
} kernfold_column;

// Observations, a column for each axis. Set `size`, and leave zero what is not needed.
typedef struct {
    // `sizeof(kernfold_sample)`
    size_t size;
    // An array of `dimensions` columns, of equal length.
    const kernfold_column *columns;
    // The number of columns.
    size_t dimensions;
    // If not 0, rows with a NaN or infinity are dropped and noted, instead of being an error.
    int32_t drop_non_finite;
    // If not 0, and `chains` is null, the rows are successive draws of one Markov chain.
    int32_t one_chain;
    // Importance weights, one for each row, or null.
    const kernfold_column *weights;
    // How many times each row was observed, or null. Not together with `weights`.
    const kernfold_column *counts;
    // A label for each row, or null. Rows with equal labels are successive draws of one Markov
    // chain; selectors and bands then allow for their dependence.
    const kernfold_column *chains;
    // An accumulator to read in place of columns, or null. With one, leave all else zero.
    const kernfold_accumulator *accumulator;
    // A label for each row, or null. Rows with equal labels depend on each other, as in a survey's
    // clusters; selectors, bands and tests then allow for that. Not together with chains.
    const kernfold_column *clusters;
} kernfold_sample;

// What a fit was made from, and how.
typedef struct {
    // The size of this struct; the library sets it.
    size_t size;
    // The number of axes.
    size_t dimensions;
    // The kernel.
    kernfold_kernel kernel;
    // How the bandwidth was selected, or `KERNFOLD_METHOD_NONE` if it was given.
    kernfold_method method;
    // The greatest error, as a fraction of the estimate's peak.
    double tol;
    // The number of observations used.
    double observations;
    // The number of independent, equally weighted observations that they are worth.
    double effective_size;
    // The adaptive estimator's sensitivity, and 0 for any other.
    double adaptive;
} kernfold_fit_info;

// Something that a user should know about a result. It belongs to the handle that it came from.
typedef struct {
    // What the note is about.
    kernfold_note_kind kind;
    // The row concerned, from 0, or `KERNFOLD_NO_INDEX`.
    int64_t row;
    // The column concerned, from 0, or `KERNFOLD_NO_INDEX`.
    int64_t column;
    // The figure that the kind names.
    double value;
    // The note in words, in UTF-8.
    const char *message;
} kernfold_note;

// One of `KERNFOLD_QUANTITY_*`: what to evaluate. A joint fit has the density, its logarithm and
// the bandwidth.
typedef int32_t kernfold_quantity;

// Where to show an estimate along one axis. Start from `kernfold_window_default`. In two and three
// dimensions the default edges leave out far observations, and their share is noted.
typedef struct {
    // The first node. Default: NaN, for `cut` bandwidths below the data.
    double from;
    // The last node. Default: NaN, for `cut` bandwidths above the data.
    double to;
    // See `from` and `to`. Default: 4.
    double cut;
    // The number of evenly spaced nodes. Default: 0, for as many as resolve the estimate,
    // skipping empty stretches in one dimension; at most 512 in two, and 96 in three.
    size_t nodes;
} kernfold_window;

// One piece of a 1-D region.
typedef struct {
    // The lower end.
    double lower;
    // The upper end.
    double upper;
} kernfold_interval;

// A corner of a contour line.
typedef struct {
    // Along the first axis.
    double x;
    // Along the second.
    double y;
} kernfold_vertex;

// The figures of a test.
typedef struct {
    // The size of this struct; the library sets it.
    size_t size;
    // The number of axes.
    size_t dimensions;
    // The integrated squared difference, less its noise, in standard deviations under the null.
    double statistic;
    // The share of the replicates, counting the data as one, with at least that statistic.
    double p_value;
    // By chance, `kernfold_test_difference` exceeds this size somewhere once in twenty times.
    double threshold;
    // The number of independent observations that the first sample is worth.
    double x_effective_size;
    // The same for the second.
    double y_effective_size;
} kernfold_test_info;

// A bandwidth and its cross-validation score.
typedef struct {
    // The bandwidth h.
    double bandwidth;
    // The score; lower is better.
    double score;
} kernfold_trial;

// A value that has a probability of its own.
typedef struct {
    // Where it is.
    double value;
    // Its probability.
    double probability;
    // The density shows it as a spike of that area, which ends this far from the value.
    double reach;
} kernfold_point_mass;

// The weight of one bandwidth at one place.
typedef struct {
    // The place.
    double x;
    // The bandwidth.
    double bandwidth;
    // The weights at one place sum to 1.
    double weight;
} kernfold_rung_weight;

// What an accumulator has been given.
typedef struct {
    // The size of this struct; the library sets it.
    size_t size;
    // The number of axes.
    size_t dimensions;
    // The budget, in bytes.
    size_t memory;
    // About how many bytes it holds and shares with no copy, for a garbage collector to count.
    size_t footprint;
    // The number of observations: the rows with weight, or the sum of the counts.
    double observations;
    // The number of rows dropped on request, for not being finite.
    uint64_t dropped;
} kernfold_accumulator_info;

// One of `KERNFOLD_FAMILY_*`. Parameters have the names, order and meaning that R gives them.
typedef int32_t kernfold_family;

// One of `KERNFOLD_ESTIMATION_*`: how a family's parameters are estimated.
typedef int32_t kernfold_estimation;

// A parametric fit. It may be copied, and needs no freeing. Unused places in its arrays are 0.
typedef struct {
    // The size of this struct; the library sets it.
    size_t size;
    // The family.
    kernfold_family family;
    // How the parameters were estimated.
    kernfold_estimation method;
    // The number of parameters.
    size_t count;
    // The estimates, in the order of `kernfold_family_parameter_name`.
    double parameters[KERNFOLD_MAX_PARAMETERS];
    // Their large-sample standard errors, if the family is the right one.
    double standard_errors[KERNFOLD_MAX_PARAMETERS];
    // Their covariance: that of estimates i and j is at `i * count + j`.
    double covariance[KERNFOLD_MAX_COVARIANCES];
    // The log-likelihood at the estimates, of a sample of `effective_size` observations.
    double log_likelihood;
    // Akaike's criterion.
    double aic;
    // The number of observations used.
    double observations;
    // The number of equally weighted observations that they are worth.
    double effective_size;
    // The number of rows dropped, on request, for being NaN or infinite.
    size_t dropped;
    // 1 if the family lives on whole numbers, so that its pdf is a probability; else 0.
    int64_t discrete;
} kernfold_dist;

// The call succeeded.
#define KERNFOLD_OK 0

// There are no observations.
#define KERNFOLD_ERROR_EMPTY 1

// An observation is NaN or infinite.
#define KERNFOLD_ERROR_NOT_FINITE 2

// The observations are all equal, so no bandwidth can be selected.
#define KERNFOLD_ERROR_NO_SPREAD 3

// A weight or count is unusable, or all are zero.
#define KERNFOLD_ERROR_BAD_WEIGHT 4

// A bandwidth is not positive and finite.
#define KERNFOLD_ERROR_BAD_BANDWIDTH 5

// Another argument is unusable: a null pointer or an unknown name, for example.
#define KERNFOLD_ERROR_BAD_ARGUMENT 6

// Lengths that must agree do not, or an output is too short.
#define KERNFOLD_ERROR_LENGTH_MISMATCH 7

// A size is past its limit.
#define KERNFOLD_ERROR_TOO_LARGE 8

// This version does not offer the combination asked for.
#define KERNFOLD_ERROR_UNSUPPORTED 9

// The progress callback cancelled the call.
#define KERNFOLD_ERROR_CANCELLED 10

// Stored bytes are damaged, or come from a newer version.
#define KERNFOLD_ERROR_BAD_STORED_FORM 11

// A fault in Kernfold itself.
#define KERNFOLD_ERROR_INTERNAL 12

// An observation is outside the bounds, or is one that a family of distributions cannot give.
#define KERNFOLD_ERROR_OUT_OF_SUPPORT 13

// An accumulator's cells are too wide for the tolerance at this bandwidth.
#define KERNFOLD_ERROR_TOO_COARSE 14

// Observations that were not finite were dropped; `value` is their number.
#define KERNFOLD_NOTE_DROPPED 0

// The data are rounded; `value` is the step.
#define KERNFOLD_NOTE_ROUNDED 1

// Values repeat; `value` is the number of independent observations that they are worth.
#define KERNFOLD_NOTE_REPEATED 2

// Some of the data are rounded more coarsely than the rest; `value` is the coarse step.
#define KERNFOLD_NOTE_HEAPED 3

// `value` holds far more than its share of the data, and did not set the bandwidth.
#define KERNFOLD_NOTE_POINT_MASS 4

// The score has several minima; `value` is their number.
#define KERNFOLD_NOTE_SEVERAL_MINIMA 5

// The score has no usable minimum; `value` is the bandwidth taken instead.
#define KERNFOLD_NOTE_NO_MINIMUM 6

// The nodes are too far apart to show the estimate; `value` is their spacing.
#define KERNFOLD_NOTE_COARSE_WINDOW 7

// Isolated observations set the bandwidth, or it leaves many isolated; `value` is their number.
#define KERNFOLD_NOTE_ISOLATED 8

// The chains have barely explored their target; `value` is their effective size.
#define KERNFOLD_NOTE_POOR_MIXING 9

// An accumulator kept sparse data in cells too wide for log densities there; `value` is their
// share of the mass.
#define KERNFOLD_NOTE_COARSE_TAILS 10

// The default window leaves out far observations; `value` is their share of the sample.
#define KERNFOLD_NOTE_OUTSIDE_WINDOW 11

// The density rises without limit at an edge, so a rule gave the bandwidth; `value` is the edge.
#define KERNFOLD_NOTE_POLE 12

// A few observations have nearly all of the weight; `value` is the effective size.
#define KERNFOLD_NOTE_UNEVEN_WEIGHTS 13

// An accumulator's cells were too wide for the default `tol`; `value` is the one that holds.
#define KERNFOLD_NOTE_RAISED_TOL 14

// `double`
#define KERNFOLD_ELEMENT_F64 0

// `float`
#define KERNFOLD_ELEMENT_F32 1

// `int32_t`
#define KERNFOLD_ELEMENT_I32 2

// `int64_t`
#define KERNFOLD_ELEMENT_I64 3

// The normal density.
#define KERNFOLD_KERNEL_GAUSSIAN 0

// Proportional to 1 - t^2, for |t| < 1 before scaling.
#define KERNFOLD_KERNEL_EPANECHNIKOV 1

// Proportional to (1 - t^2)^2.
#define KERNFOLD_KERNEL_BIWEIGHT 2

// Constant: the naive estimator.
#define KERNFOLD_KERNEL_RECTANGULAR 3

// Proportional to 1 - |t|.
#define KERNFOLD_KERNEL_TRIANGULAR 4

// Proportional to 1 + cos(pi t).
#define KERNFOLD_KERNEL_COSINE 5

// Proportional to cos(pi t / 2).
#define KERNFOLD_KERNEL_OPTCOSINE 6

// No method. In a result, the bandwidth was given. In options, it asks for the default: for a fit
// `KERNFOLD_METHOD_MULTISCALE`, and `KERNFOLD_METHOD_AUTO` for a selection, or with a kernel other
// than the Gaussian, `adaptive` or `shape`.
#define KERNFOLD_METHOD_NONE -1

// The best single bandwidth. It allows for rounding, repeats and point masses.
#define KERNFOLD_METHOD_AUTO 0

// Least-squares cross-validation.
#define KERNFOLD_METHOD_LSCV 1

// Silverman's score M1, a close relative of LSCV; R's "ucv".
#define KERNFOLD_METHOD_M1 2

// The best bandwidth for normal data with the sample's standard deviation s.
#define KERNFOLD_METHOD_NORMAL 3

// Scott's rule, s n^(-1/5).
#define KERNFOLD_METHOD_SCOTT 4

// Silverman's rule, 0.9 min(s, IQR / 1.34) n^(-1/5); R's "nrd0".
#define KERNFOLD_METHOD_SILVERMAN 5

// R's "nrd", 1.06 min(s, IQR / 1.34) n^(-1/5).
#define KERNFOLD_METHOD_NRD 6

// Likelihood cross-validation.
#define KERNFOLD_METHOD_LCV 7

// Sheather and Jones's plug-in, by solving the equation; R's "SJ" and "SJ-ste".
#define KERNFOLD_METHOD_SJ 8

// Sheather and Jones's direct plug-in; R's "SJ-dpi".
#define KERNFOLD_METHOD_SJ_DPI 9

// Biased cross-validation.
#define KERNFOLD_METHOD_BCV 10

// The local estimator: at each point, the bandwidth that is best there.
#define KERNFOLD_METHOD_LOCAL 11

// The multiscale estimate: a ladder of bandwidths, weighed at each place by cross-validation.
#define KERNFOLD_METHOD_MULTISCALE 12

// The default: the linear boundary kernel, which keeps the density's level and slope.
#define KERNFOLD_BOUNDARY_LINEAR 0

// Mass beyond a bound is folded back, which flattens the slope there.
#define KERNFOLD_BOUNDARY_REFLECT 1

// Mass beyond one bound comes in at the other, as for angles. Both must be finite.
#define KERNFOLD_BOUNDARY_PERIODIC 2

// Full for the Gaussian kernel, and diagonal for the others.
#define KERNFOLD_SHAPE_DEFAULT -1

// Any, so that the kernel can lie along the data. It is for the Gaussian only.
#define KERNFOLD_SHAPE_FULL 0

// One bandwidth for each axis: the product kernel.
#define KERNFOLD_SHAPE_DIAGONAL 1

// The variable itself.
#define KERNFOLD_TRANSFORM_NONE 0

// The logarithm of the distance from the lower bound, or from the upper if that is the only one.
// Without bounds, the lower bound is 0.
#define KERNFOLD_TRANSFORM_LOG 1

// log((x - lower)/(upper - x)). Without bounds, they are 0 and 1.
#define KERNFOLD_TRANSFORM_LOGIT 2

// The density.
#define KERNFOLD_QUANTITY_PDF 0

// The log density, which for the Gaussian kernel stays finite far into the tails.
#define KERNFOLD_QUANTITY_LOG_PDF 1

// The probability at or below each point.
#define KERNFOLD_QUANTITY_CDF 2

// The quantile; the points are probabilities.
#define KERNFOLD_QUANTITY_QUANTILE 3

// The density's first derivative. Refused for the rectangular kernel.
#define KERNFOLD_QUANTITY_DERIVATIVE 4

// The density's second derivative, for the Gaussian, biweight and cosine kernels.
#define KERNFOLD_QUANTITY_SECOND_DERIVATIVE 5

// h(x) for the local estimator, the h that an observation there gets for the adaptive one, else h.
// In two and three dimensions it is the factor on h.
#define KERNFOLD_QUANTITY_BANDWIDTH 6

// `lambda`, on the whole numbers from 0. Its pdf is a probability.
#define KERNFOLD_FAMILY_POISSON 0

// `theta`: the power function theta x^(theta - 1), for 0 < x < 1.
#define KERNFOLD_FAMILY_POWER 1

// `mean` and `sd`.
#define KERNFOLD_FAMILY_NORMAL 2

// `rate`, for x >= 0.
#define KERNFOLD_FAMILY_EXPONENTIAL 3

// `meanlog` and `sdlog`, for x > 0.
#define KERNFOLD_FAMILY_LOGNORMAL 4

// `shape` and `rate`, for x > 0.
#define KERNFOLD_FAMILY_GAMMA 5

// `shape1` and `shape2`, for 0 < x < 1.
#define KERNFOLD_FAMILY_BETA 6

// Maximum likelihood.
#define KERNFOLD_ESTIMATION_MLE 0

// Match the sample's mean and, with two parameters, its variance with divisor n - 1.
#define KERNFOLD_ESTIMATION_MOMENTS 1

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version, such as "0.2.0".
const char *kernfold_version(void);

// A status's name, such as "not_finite", or null if there is no such status.
const char *kernfold_status_name(kernfold_status status);

// The name of a kind of note, such as "point_mass", or null if there is no such kind.
const char *kernfold_note_name(kernfold_note_kind kind);

// A kernel's name, or null if there is no such kernel. Codes run from 0 without gaps.
const char *kernfold_kernel_name(kernfold_kernel kernel);

// Finds a kernel by name.
kernfold_status kernfold_kernel_parse(const char *name,
                                      kernfold_kernel *kernel,
                                      kernfold_error *error);

// Fills `info` with a kernel's constants. `size` is `sizeof *info`.
kernfold_status kernfold_kernel_describe(kernfold_kernel kernel,
                                         kernfold_kernel_info *info,
                                         size_t size,
                                         kernfold_error *error);

// The kernel's own density at `u`.
kernfold_status kernfold_kernel_pdf(kernfold_kernel kernel,
                                    double u,
                                    double *value,
                                    kernfold_error *error);

// The asymptotically best bandwidth for `n` draws from a density f with R(f'') = `roughness`.
kernfold_status kernfold_amise_bandwidth(double roughness,
                                         double n,
                                         kernfold_kernel kernel,
                                         double *bandwidth,
                                         kernfold_error *error);

// A method's name, or null if there is no such method. Codes run from 0 without gaps.
const char *kernfold_method_name(kernfold_method method);

// Finds a method by its name or by R's, in either case.
kernfold_status kernfold_method_parse(const char *name,
                                      kernfold_method *method,
                                      kernfold_error *error);

// A boundary's name, or null if there is no such boundary. Codes run from 0 without gaps.
const char *kernfold_boundary_name(kernfold_boundary boundary);

// Finds a boundary by its name, in either case.
kernfold_status kernfold_boundary_parse(const char *name,
                                        kernfold_boundary *boundary,
                                        kernfold_error *error);

// A shape's name, or null if there is no such shape. Codes run from 0 without gaps.
const char *kernfold_shape_name(kernfold_shape shape);

// Finds a shape by its name, in either case.
kernfold_status kernfold_shape_parse(const char *name,
                                     kernfold_shape *shape,
                                     kernfold_error *error);

// A transform's name, or null if there is no such transform. Codes run from 0 without gaps.
const char *kernfold_transform_name(kernfold_transform transform);

// Finds a transform by its name, in either case.
kernfold_status kernfold_transform_parse(const char *name,
                                         kernfold_transform *transform,
                                         kernfold_error *error);

// The scale on which the fit was estimated along `axis`, counted from 0.
kernfold_status kernfold_fit_transform(const kernfold_fit *fit,
                                       size_t axis,
                                       kernfold_transform *transform,
                                       kernfold_error *error);

// Sets every option to its default. `size` is `sizeof *options`.
kernfold_status kernfold_options_init(kernfold_options *options,
                                      size_t size,
                                      kernfold_error *error);

// Fits a density to the `n` doubles at `x`. `options` may be null.
kernfold_status kernfold_kde(const double *x,
                             size_t n,
                             const kernfold_options *options,
                             kernfold_fit **fit,
                             kernfold_error *error);

// Fits a density to any sample: of one to sixteen columns, strided, weighted or of another type.
// `options` may be null.
//
// With four or more columns the kernel is the Gaussian, there are no bounds or chains, and `auto`
// is `lcv`. Such a fit has no grid, and so no view, modes, regions or contours.
kernfold_status kernfold_fit_new(const kernfold_sample *sample,
                                 const kernfold_options *options,
                                 kernfold_fit **fit,
                                 kernfold_error *error);

// Fits one column at each of `count` bandwidths, which stand in for the one in `options`. `fits`
// receives `count` handles, each to be freed; on failure all are null. `options` may be null.
kernfold_status kernfold_fit_each(const kernfold_sample *sample,
                                  const kernfold_options *options,
                                  const double *bandwidths,
                                  size_t count,
                                  kernfold_fit **fits,
                                  kernfold_error *error);

// Frees a fit.
void kernfold_fit_free(kernfold_fit *fit);

// Fills `info`. `size` is `sizeof *info`.
kernfold_status kernfold_fit_describe(const kernfold_fit *fit,
                                      kernfold_fit_info *info,
                                      size_t size,
                                      kernfold_error *error);

// Copies h, the kernel's standard deviation along each axis, to `bandwidth`, which has room for
// `capacity` values. Unless `length` is null, it receives the number of values.
kernfold_status kernfold_fit_bandwidth(const kernfold_fit *fit,
                                       double *bandwidth,
                                       size_t capacity,
                                       size_t *length,
                                       kernfold_error *error);

// Copies H, the kernel's covariance matrix, as `kernfold_fit_bandwidth` does h. It has the square
// of the number of axes as its length.
kernfold_status kernfold_fit_bandwidth_matrix(const kernfold_fit *fit,
                                              double *matrix,
                                              size_t capacity,
                                              size_t *length,
                                              kernfold_error *error);

// The fit's bounds along `axis`, counted from 0. They are infinite where it has none.
kernfold_status kernfold_fit_support(const kernfold_fit *fit,
                                     size_t axis,
                                     kernfold_support *support,
                                     kernfold_error *error);

// Lends the fit's notes: what was found in the data, and what was done about it.
kernfold_status kernfold_fit_notes(const kernfold_fit *fit,
                                   const kernfold_note **notes,
                                   size_t *count,
                                   kernfold_error *error);

// The density of a 1-D fit at `x`. NaN gives NaN.
kernfold_status kernfold_fit_pdf(const kernfold_fit *fit,
                                 double x,
                                 double *value,
                                 kernfold_error *error);

// The log density of a 1-D fit at `x`. NaN gives NaN.
kernfold_status kernfold_fit_log_pdf(const kernfold_fit *fit,
                                     double x,
                                     double *value,
                                     kernfold_error *error);

// Evaluates `quantity` at many points, given as an array of `dimensions` columns. `values` has
// room for `capacity` results, and must not overlap the points. `exec` may be null.
kernfold_status kernfold_fit_evaluate(const kernfold_fit *fit,
                                      kernfold_quantity quantity,
                                      const kernfold_column *points,
                                      size_t dimensions,
                                      double *values,
                                      size_t capacity,
                                      const kernfold_exec *exec,
                                      kernfold_error *error);

// Fits each of `count` groups of a sample's rows, on threads. `labels` gives the group of each
// row, from 0. Unless `common_bandwidth` is 0, all groups get the geometric mean of the bandwidths
// chosen for each. `options` may be null.
//
// `fits` has room for `count` handles. A group that cannot be fitted gets a null one, and its
// cause at the same place of `failures`, unless that is null. The call still succeeds.
kernfold_status kernfold_fit_groups(const kernfold_sample *sample,
                                    const kernfold_options *options,
                                    const kernfold_column *labels,
                                    size_t count,
                                    int32_t common_bandwidth,
                                    kernfold_fit **fits,
                                    kernfold_error *failures,
                                    kernfold_error *error);

// Fits each of `count` samples with its own options, on threads, as for the panels of a corner
// plot. `exec` stands in for that of the options, and it and any of them may be null. `fits` and
// `failures` are as for `kernfold_fit_groups`.
kernfold_status kernfold_fit_batch(const kernfold_sample *const *samples,
                                   const kernfold_options *const *options,
                                   size_t count,
                                   const kernfold_exec *exec,
                                   kernfold_fit **fits,
                                   kernfold_error *failures,
                                   kernfold_error *error);

// The window that shows all of an estimate.
kernfold_window kernfold_window_default(void);

// Evaluates a fit for plotting. `windows` is an array of `dimensions` windows, one for each
// axis, or null for the defaults. `exec` may be null.
kernfold_status kernfold_fit_view(const kernfold_fit *fit,
                                  const kernfold_window *windows,
                                  size_t dimensions,
                                  const kernfold_exec *exec,
                                  kernfold_view **view,
                                  kernfold_error *error);

// Frees a view.
void kernfold_view_free(kernfold_view *view);

// Lends the nodes along `axis`, counted from 0, in ascending order.
kernfold_status kernfold_view_nodes(const kernfold_view *view,
                                    size_t axis,
                                    const double **nodes,
                                    size_t *count,
                                    kernfold_error *error);

// Lends the density at the nodes, with the first axis fastest.
kernfold_status kernfold_view_values(const kernfold_view *view,
                                     const double **values,
                                     size_t *count,
                                     kernfold_error *error);

// Lends the notes on the window. Those on the data are the fit's.
kernfold_status kernfold_view_notes(const kernfold_view *view,
                                    const kernfold_note **notes,
                                    size_t *count,
                                    kernfold_error *error);

// The probability at or below `x`, for a 1-D fit. NaN gives NaN.
kernfold_status kernfold_fit_cdf(const kernfold_fit *fit,
                                 double x,
                                 double *value,
                                 kernfold_error *error);

// The inverse of `kernfold_fit_cdf`. At 0 and 1 it gives the ends of the support.
kernfold_status kernfold_fit_quantile(const kernfold_fit *fit,
                                      double probability,
                                      double *value,
                                      kernfold_error *error);

// Writes the estimate's mean, one value for each axis. `mean` has room for `capacity` values.
kernfold_status kernfold_fit_mean(const kernfold_fit *fit,
                                  double *mean,
                                  size_t capacity,
                                  kernfold_error *error);

// Like `kernfold_fit_mean`, with threads, progress and cancelling. `exec` may be null.
kernfold_status kernfold_fit_mean_with(const kernfold_fit *fit,
                                       double *mean,
                                       size_t capacity,
                                       const kernfold_exec *exec,
                                       kernfold_error *error);

// Writes the estimate's variance, or in two and three dimensions its covariance matrix.
// `variance` has room for `capacity` values.
kernfold_status kernfold_fit_variance(const kernfold_fit *fit,
                                      double *variance,
                                      size_t capacity,
                                      kernfold_error *error);

// Like `kernfold_fit_variance`, with threads, progress and cancelling. `exec` may be null.
kernfold_status kernfold_fit_variance_with(const kernfold_fit *fit,
                                           double *variance,
                                           size_t capacity,
                                           const kernfold_exec *exec,
                                           kernfold_error *error);

// Writes `count` independent draws to `values`, which has room for `capacity` values: draw i
// along axis j is at `i + j * count`. A seed gives the same draws in every language.
// `exec` may be null.
kernfold_status kernfold_fit_draw(const kernfold_fit *fit,
                                  uint64_t seed,
                                  size_t count,
                                  double *values,
                                  size_t capacity,
                                  const kernfold_exec *exec,
                                  kernfold_error *error);

// Writes the limits of a confidence band at points given as for `kernfold_fit_evaluate`. At each
// point on its own, the band holds the true density with probability `level`. `lower` and `upper`
// each have room for `capacity` values. `exec` may be null.
kernfold_status kernfold_fit_band(const kernfold_fit *fit,
                                  double level,
                                  const kernfold_column *points,
                                  size_t dimensions,
                                  double *lower,
                                  double *upper,
                                  size_t capacity,
                                  const kernfold_exec *exec,
                                  kernfold_error *error);

// Like `kernfold_fit_band`, for a band that holds the true density at all of the points at once.
kernfold_status kernfold_fit_simultaneous_band(const kernfold_fit *fit,
                                               double level,
                                               const kernfold_column *points,
                                               size_t dimensions,
                                               double *lower,
                                               double *upper,
                                               size_t capacity,
                                               const kernfold_exec *exec,
                                               kernfold_error *error);

// The median of a 1-D fit: the quantile of one half or, on a period, the circular median. On a
// period the mean and the variance are circular too. `exec` may be null.
kernfold_status kernfold_fit_median(const kernfold_fit *fit,
                                    double *value,
                                    const kernfold_exec *exec,
                                    kernfold_error *error);

// Finds the modes. A bound is one if the density falls away from it.
kernfold_status kernfold_fit_modes(const kernfold_fit *fit,
                                   kernfold_modes **modes,
                                   kernfold_error *error);

// Like `kernfold_fit_modes`, with threads, progress and cancelling. `exec` may be null.
kernfold_status kernfold_fit_modes_with(const kernfold_fit *fit,
                                        const kernfold_exec *exec,
                                        kernfold_modes **modes,
                                        kernfold_error *error);

// Frees modes.
void kernfold_modes_free(kernfold_modes *modes);

// Lends each mode's position along `axis`, counted from 0.
kernfold_status kernfold_modes_positions(const kernfold_modes *modes,
                                         size_t axis,
                                         const double **positions,
                                         size_t *count,
                                         kernfold_error *error);

// Lends the density at each mode.
kernfold_status kernfold_modes_densities(const kernfold_modes *modes,
                                         const double **densities,
                                         size_t *count,
                                         kernfold_error *error);

// Finds the highest-density region that holds `probability`.
kernfold_status kernfold_fit_hdr(const kernfold_fit *fit,
                                 double probability,
                                 kernfold_region **region,
                                 kernfold_error *error);

// Like `kernfold_fit_hdr`, with threads, progress and cancelling. `exec` may be null.
kernfold_status kernfold_fit_hdr_with(const kernfold_fit *fit,
                                      double probability,
                                      const kernfold_exec *exec,
                                      kernfold_region **region,
                                      kernfold_error *error);

// Frees a region.
void kernfold_region_free(kernfold_region *region);

// The density is at least `level` inside the region, and at most `level` outside.
kernfold_status kernfold_region_level(const kernfold_region *region,
                                      double *level,
                                      kernfold_error *error);

// Lends the pieces of a 1-D region, in ascending order. A joint region has only its level.
kernfold_status kernfold_region_intervals(const kernfold_region *region,
                                          const kernfold_interval **intervals,
                                          size_t *count,
                                          kernfold_error *error);

// Makes the fit of `count` of a joint fit's `axes`, counted from 0, at the same bandwidth. `exec`
// may be null.
kernfold_status kernfold_fit_marginal(const kernfold_fit *fit,
                                      const size_t *axes,
                                      size_t count,
                                      const kernfold_exec *exec,
                                      kernfold_fit **marginal,
                                      kernfold_error *error);

// Makes the fit of a joint fit's other axes, in their order, where `count` of its `axes`, counted
// from 0, have the given `values`. It fails with `KERNFOLD_ERROR_OUT_OF_SUPPORT` if there are next
// to no data there. `exec` may be null.
kernfold_status kernfold_fit_conditional(const kernfold_fit *fit,
                                         const size_t *axes,
                                         const double *values,
                                         size_t count,
                                         const kernfold_exec *exec,
                                         kernfold_fit **conditional,
                                         kernfold_error *error);

// Traces the contour of a 2-D fit that encloses `probability`. `exec` may be null.
kernfold_status kernfold_fit_contour(const kernfold_fit *fit,
                                     double probability,
                                     const kernfold_exec *exec,
                                     kernfold_contour **contour,
                                     kernfold_error *error);

// Frees a contour.
void kernfold_contour_free(kernfold_contour *contour);

// The density on the contour, and the number of its lines.
kernfold_status kernfold_contour_describe(const kernfold_contour *contour,
                                          double *level,
                                          size_t *lines,
                                          kernfold_error *error);

// Lends one line, counted from 0. It ends on its first vertex, and runs along any bound that the
// region meets.
kernfold_status kernfold_contour_line(const kernfold_contour *contour,
                                      size_t index,
                                      const kernfold_vertex **vertices,
                                      size_t *count,
                                      kernfold_error *error);

// Writes the density or the log density at each row of `sample` to `values`, which has room for
// `capacity` results. A dropped row gets NaN. `options` may be null.
//
// Unless `leave_out` is 0, each row is left out of its own estimate, and the default method is
// `auto`. Each value is then within about 1% of itself, however isolated its row is.
kernfold_status kernfold_kde_fitted(const kernfold_sample *sample,
                                    const kernfold_options *options,
                                    kernfold_quantity quantity,
                                    int32_t leave_out,
                                    double *values,
                                    size_t capacity,
                                    kernfold_error *error);

// Tests whether two independent samples of one to three columns have one density. Either may have
// weights, counts, chains or clusters. 1999 `replicates` are usual, and a seed gives the same
// result in every language. `exec` may be null.
kernfold_status kernfold_kde_test(const kernfold_sample *x,
                                  const kernfold_sample *y,
                                  size_t replicates,
                                  uint64_t seed,
                                  const kernfold_exec *exec,
                                  kernfold_test **test,
                                  kernfold_error *error);

// Frees the result of a test.
void kernfold_test_free(kernfold_test *test);

// Fills `info`. `size` is `sizeof *info`.
kernfold_status kernfold_test_describe(const kernfold_test *test,
                                       kernfold_test_info *info,
                                       size_t size,
                                       kernfold_error *error);

// Lends the nodes along `axis`, counted from 0: rising quantiles of the pooled sample.
kernfold_status kernfold_test_nodes(const kernfold_test *test,
                                    size_t axis,
                                    const double **nodes,
                                    size_t *count,
                                    kernfold_error *error);

// Lends the first density less the second, over the standard error of that, at each node, with
// the first axis fastest.
kernfold_status kernfold_test_difference(const kernfold_test *test,
                                         const double **values,
                                         size_t *count,
                                         kernfold_error *error);

// Selects a bandwidth without making the estimate. `options` may be null.
kernfold_status kernfold_select(const kernfold_sample *sample,
                                const kernfold_options *options,
                                kernfold_selection **selection,
                                kernfold_error *error);

// Frees a selection.
void kernfold_selection_free(kernfold_selection *selection);

// Copies the bandwidth, times `adjust`, as `kernfold_fit_bandwidth` does.
kernfold_status kernfold_selection_bandwidth(const kernfold_selection *selection,
                                             double *bandwidth,
                                             size_t capacity,
                                             size_t *length,
                                             kernfold_error *error);

// Copies the matrix H of that bandwidth, as `kernfold_fit_bandwidth_matrix` does.
kernfold_status kernfold_selection_bandwidth_matrix(const kernfold_selection *selection,
                                                    double *matrix,
                                                    size_t capacity,
                                                    size_t *length,
                                                    kernfold_error *error);

// The method used, or `KERNFOLD_METHOD_NONE` if the bandwidth was given.
kernfold_status kernfold_selection_method(const kernfold_selection *selection,
                                          kernfold_method *method,
                                          kernfold_error *error);

// Lends the score curve, by ascending bandwidth. It is empty for the rules of thumb, and
// in two and three dimensions.
kernfold_status kernfold_selection_curve(const kernfold_selection *selection,
                                         const kernfold_trial **trials,
                                         size_t *count,
                                         kernfold_error *error);

// Lends every local minimum of the score, by ascending bandwidth.
kernfold_status kernfold_selection_minima(const kernfold_selection *selection,
                                          const kernfold_trial **trials,
                                          size_t *count,
                                          kernfold_error *error);

// Lends the selection's notes.
kernfold_status kernfold_selection_notes(const kernfold_selection *selection,
                                         const kernfold_note **notes,
                                         size_t *count,
                                         kernfold_error *error);

// Writes to `scores` the score at each of `count` bandwidths. `options->method` names the
// score: LSCV, M1, LCV or BCV. Each bandwidth has `options->bandwidth_length` values.
kernfold_status kernfold_cv_score(const kernfold_sample *sample,
                                  const kernfold_options *options,
                                  const double *bandwidths,
                                  size_t count,
                                  double *scores,
                                  kernfold_error *error);

// Lends the point masses of a 1-D multiscale fit, in order. Other fits have none. Probabilities,
// quantiles, moments and draws have each at the value itself.
kernfold_status kernfold_fit_point_masses(const kernfold_fit *fit,
                                          const kernfold_point_mass **masses,
                                          size_t *count,
                                          kernfold_error *error);

// Lends the weights that the 1-D multiscale method gave its rungs at a row of places, in order.
// Other methods have none.
kernfold_status kernfold_selection_rungs(const kernfold_selection *selection,
                                         const kernfold_rung_weight **rungs,
                                         size_t *count,
                                         kernfold_error *error);

// Stores a fit as versioned bytes that any machine can read.
kernfold_status kernfold_fit_to_bytes(const kernfold_fit *fit,
                                      kernfold_bytes **bytes,
                                      kernfold_error *error);

// Restores a fit from the `count` bytes at `data`.
kernfold_status kernfold_fit_from_bytes(const uint8_t *data,
                                        size_t count,
                                        kernfold_fit **fit,
                                        kernfold_error *error);

// Like `kernfold_fit_from_bytes`, with threads, progress and cancelling. `exec` may be null.
kernfold_status kernfold_fit_from_bytes_with(const uint8_t *data,
                                             size_t count,
                                             const kernfold_exec *exec,
                                             kernfold_fit **fit,
                                             kernfold_error *error);

// Lends the bytes.
kernfold_status kernfold_bytes_data(const kernfold_bytes *bytes,
                                    const uint8_t **data,
                                    size_t *count,
                                    kernfold_error *error);

// Frees a stored form.
void kernfold_bytes_free(kernfold_bytes *bytes);

// Makes an empty accumulator with a budget of `memory` bytes, or `KERNFOLD_DEFAULT_MEMORY`.
kernfold_status kernfold_accumulator_new(size_t dimensions,
                                         size_t memory,
                                         kernfold_accumulator **accumulator,
                                         kernfold_error *error);

// Makes an independent copy. It is quick: the two share their large parts until one changes them.
kernfold_status kernfold_accumulator_copy(const kernfold_accumulator *accumulator,
                                          kernfold_accumulator **copy,
                                          kernfold_error *error);

// Frees an accumulator.
void kernfold_accumulator_free(kernfold_accumulator *accumulator);

// Adds a chunk of any length. Weights must be on one scale in all chunks, on which a row without
// one weighs 1. Chains are refused. `exec` may be null.
kernfold_status kernfold_accumulator_push(kernfold_accumulator *accumulator,
                                          const kernfold_sample *chunk,
                                          const kernfold_exec *exec,
                                          kernfold_error *error);

// Adds all that `other` has been given, and leaves that as it was. The budget does not change.
kernfold_status kernfold_accumulator_merge(kernfold_accumulator *accumulator,
                                           const kernfold_accumulator *other,
                                           kernfold_error *error);

// Fills `info`. `size` is `sizeof *info`.
kernfold_status kernfold_accumulator_describe(const kernfold_accumulator *accumulator,
                                              kernfold_accumulator_info *info,
                                              size_t size,
                                              kernfold_error *error);

// Stores an accumulator as versioned bytes that any machine can read.
kernfold_status kernfold_accumulator_to_bytes(const kernfold_accumulator *accumulator,
                                              kernfold_bytes **bytes,
                                              kernfold_error *error);

// Restores an accumulator from the `count` bytes at `data`.
kernfold_status kernfold_accumulator_from_bytes(const uint8_t *data,
                                                size_t count,
                                                kernfold_accumulator **accumulator,
                                                kernfold_error *error);

// A family's name, or null if there is no such family. Codes run from 0 without gaps.
const char *kernfold_family_name(kernfold_family family);

// Finds a family by name.
kernfold_status kernfold_family_parse(const char *name,
                                      kernfold_family *family,
                                      kernfold_error *error);

// The name of a family's parameter, counted from 0, or null if there is no such parameter.
const char *kernfold_family_parameter_name(kernfold_family family, size_t index);

// "mle" or "moments", or null if there is no such method. Codes run from 0 without gaps.
const char *kernfold_estimation_name(kernfold_estimation method);

// Finds a method of estimation by name.
kernfold_status kernfold_estimation_parse(const char *name,
                                          kernfold_estimation *method,
                                          kernfold_error *error);

// Fits a parametric family to a sample, and fills `dist`. `size` is `sizeof *dist`. `exec` may
// be null.
kernfold_status kernfold_dist_fit(const kernfold_sample *sample,
                                  kernfold_family family,
                                  kernfold_estimation method,
                                  kernfold_dist *dist,
                                  size_t size,
                                  const kernfold_exec *exec,
                                  kernfold_error *error);

// The pdf of a family with the `count` given `parameters`, or its logarithm if `take_log` is not
// 0, at each of `points`. NaN gives NaN. `values` has room for `capacity` results, and must not
// overlap the points. `exec` may be null.
kernfold_status kernfold_dist_pdf(kernfold_family family,
                                  const double *parameters,
                                  size_t count,
                                  int32_t take_log,
                                  const kernfold_column *points,
                                  double *values,
                                  size_t capacity,
                                  const kernfold_exec *exec,
                                  kernfold_error *error);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* KERNFOLD_H */
