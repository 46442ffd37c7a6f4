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

// The most columns that a sample may have.
#define KERNFOLD_MAX_DIMENSIONS 1

// The most nodes that a view may have: 2^26.
#define KERNFOLD_MAX_NODES 67108864

// A stored form. Free it with `kernfold_bytes_free`.
typedef struct kernfold_bytes kernfold_bytes;

// A density estimate. It keeps no pointer to the data. Free it with `kernfold_fit_free`.
typedef struct kernfold_fit kernfold_fit;

// A selected bandwidth, and the evidence for it. Free it with `kernfold_selection_free`.
typedef struct kernfold_selection kernfold_selection;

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
    // How to select the bandwidth when none is given. Default: `KERNFOLD_METHOD_AUTO`.
    kernfold_method method;
    // A given bandwidth h, the kernel's standard deviation. Default: null, to select it.
    const double *bandwidth;
    // The number of values at `bandwidth`. Default: 1.
    size_t bandwidth_length;
    // A factor on the bandwidth, given or selected. Default: 1.
    double adjust;
    // The greatest error, as a fraction of the estimate's peak; 0 asks for the direct sum.
    // Default: NaN, which stands for 1e-4.
    double tol;
    // Threads, progress and cancelling.
    kernfold_exec exec;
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
    // Importance weights, one for each row, or null.
    const kernfold_column *weights;
    // How many times each row was observed, or null. Not together with `weights`.
    const kernfold_column *counts;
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
    // The number of equally weighted observations that they are worth.
    double effective_size;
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

// One of `KERNFOLD_QUANTITY_*`: what to evaluate.
typedef int32_t kernfold_quantity;

// Where to show an estimate along one axis. Start from `kernfold_window_default`.
typedef struct {
    // The first node. Default: NaN, for `cut` bandwidths below the data.
    double from;
    // The last node. Default: NaN, for `cut` bandwidths above the data.
    double to;
    // See `from` and `to`. Default: 4.
    double cut;
    // The number of evenly spaced nodes. Default: 0, for as many as resolve the estimate,
    // skipping empty stretches.
    size_t nodes;
} kernfold_window;

// A bandwidth and its cross-validation score.
typedef struct {
    // The bandwidth h.
    double bandwidth;
    // The score; lower is better.
    double score;
} kernfold_trial;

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

// A few isolated observations set the bandwidth; `value` is their number.
#define KERNFOLD_NOTE_ISOLATED 8

// The chains have barely explored their target; `value` is their effective size.
#define KERNFOLD_NOTE_POOR_MIXING 9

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

// In results only: the bandwidth was given, not selected.
#define KERNFOLD_METHOD_NONE -1

// The default: allows for rounding, repeats and point masses.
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

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version, such as "0.1.0".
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

// Fits a density to any sample: strided, weighted or of another type. `options` may be null.
kernfold_status kernfold_fit_new(const kernfold_sample *sample,
                                 const kernfold_options *options,
                                 kernfold_fit **fit,
                                 kernfold_error *error);

// Frees a fit.
void kernfold_fit_free(kernfold_fit *fit);

// Fills `info`. `size` is `sizeof *info`.
kernfold_status kernfold_fit_describe(const kernfold_fit *fit,
                                      kernfold_fit_info *info,
                                      size_t size,
                                      kernfold_error *error);

// Copies the bandwidth to `bandwidth`, which has room for `capacity` values. In one dimension it
// is the one value h. Unless `length` is null, it receives the number of values.
kernfold_status kernfold_fit_bandwidth(const kernfold_fit *fit,
                                       double *bandwidth,
                                       size_t capacity,
                                       size_t *length,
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

// Lends the density at the nodes.
kernfold_status kernfold_view_values(const kernfold_view *view,
                                     const double **values,
                                     size_t *count,
                                     kernfold_error *error);

// Lends the notes on the window. Those on the data are the fit's.
kernfold_status kernfold_view_notes(const kernfold_view *view,
                                    const kernfold_note **notes,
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

// The method used, or `KERNFOLD_METHOD_NONE` if the bandwidth was given.
kernfold_status kernfold_selection_method(const kernfold_selection *selection,
                                          kernfold_method *method,
                                          kernfold_error *error);

// Lends the score curve, by ascending bandwidth. It is empty for the rules of thumb.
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
// score: `KERNFOLD_METHOD_LSCV` or `KERNFOLD_METHOD_M1`.
kernfold_status kernfold_cv_score(const kernfold_sample *sample,
                                  const kernfold_options *options,
                                  const double *bandwidths,
                                  size_t count,
                                  double *scores,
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

// Lends the bytes.
kernfold_status kernfold_bytes_data(const kernfold_bytes *bytes,
                                    const uint8_t **data,
                                    size_t *count,
                                    kernfold_error *error);

// Frees a stored form.
void kernfold_bytes_free(kernfold_bytes *bytes);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* KERNFOLD_H */
