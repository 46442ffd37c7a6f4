// A fit as a whole distribution.

#include "shim.h"

#include <R_ext/Random.h>
#include <math.h>

static SEXP moments(call_scope *scope, const SEXP *arguments) {
    (void)arguments;
    size_t dimensions = describe_fit(scope, scope->fit).dimensions;
    SEXP result = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"mean", "variance", ""}));
    kernfold_error *error = &scope->error;
    kernfold_exec exec = scope_exec(scope, R_NilValue);
    double values[MAX_ENTRIES];
    scope_check(scope, kernfold_fit_mean_with(scope->fit, values, MAX_ENTRIES, &exec, error));
    set_field(result, "mean", new_doubles(values, dimensions));
    scope_check(scope, kernfold_fit_variance_with(scope->fit, values, MAX_ENTRIES, &exec, error));
    set_field(result, "variance", new_square(values, dimensions));
    UNPROTECT(1);
    return result;
}

SEXP r_moments(SEXP stored) {
    return with_stored(moments, &stored);
}

static SEXP median(call_scope *scope, const SEXP *arguments) {
    kernfold_exec exec = scope_exec(scope, arguments[1]);
    double value;
    scope_check(scope, kernfold_fit_median(scope->fit, &value, &exec, &scope->error));
    return Rf_ScalarReal(value);
}

SEXP r_median(SEXP stored, SEXP threads) {
    return with_stored(median, (SEXP[]){stored, threads});
}

static SEXP modes(call_scope *scope, const SEXP *arguments) {
    (void)arguments;
    kernfold_error *error = &scope->error;
    size_t dimensions = describe_fit(scope, scope->fit).dimensions, count;
    const double *values;
    kernfold_exec exec = scope_exec(scope, R_NilValue);
    scope_check(scope, kernfold_fit_modes_with(scope->fit, &exec, &scope->modes, error));
    scope_check(scope, kernfold_modes_densities(scope->modes, &values, &count, error));

    const char *names[] = {"x", "y", "z", "", ""};
    names[dimensions] = "density";
    names[dimensions + 1] = "";
    SEXP frame = PROTECT(new_frame(names, count));
    set_field(frame, "density", new_doubles(values, count));
    for (size_t axis = 0; axis < dimensions; axis++) {
        scope_check(scope, kernfold_modes_positions(scope->modes, axis, &values, &count, error));
        set_field(frame, names[axis], new_doubles(values, count));
    }
    UNPROTECT(1);
    return frame;
}

SEXP r_modes(SEXP stored) {
    return with_stored(modes, &stored);
}

// A joint region has no ends, only its level.
static SEXP new_joint_region(double probability, double level) {
    SEXP frame = PROTECT(new_frame((const char *[]){"prob", "level", ""}, 1));
    set_field(frame, "prob", Rf_ScalarReal(probability));
    set_field(frame, "level", Rf_ScalarReal(level));
    UNPROTECT(1);
    return frame;
}

static SEXP hdr(call_scope *scope, const SEXP *arguments) {
    kernfold_error *error = &scope->error;
    double probability = as_number(arguments[1], "prob", NAN), level;
    const kernfold_interval *pieces;
    size_t count;
    kernfold_exec exec = scope_exec(scope, R_NilValue);
    scope_check(scope, kernfold_fit_hdr_with(scope->fit, probability, &exec, &scope->region, error));
    scope_check(scope, kernfold_region_level(scope->region, &level, error));
    if (describe_fit(scope, scope->fit).dimensions > 1) return new_joint_region(probability, level);
    scope_check(scope, kernfold_region_intervals(scope->region, &pieces, &count, error));

    SEXP frame = PROTECT(new_frame((const char *[]){"prob", "level", "lower", "upper", ""}, count));
    double *probabilities = REAL(add_column(frame, "prob", REALSXP, count));
    double *levels = REAL(add_column(frame, "level", REALSXP, count));
    double *lowers = REAL(add_column(frame, "lower", REALSXP, count));
    double *uppers = REAL(add_column(frame, "upper", REALSXP, count));
    for (size_t i = 0; i < count; i++) {
        probabilities[i] = probability;
        levels[i] = level;
        lowers[i] = pieces[i].lower;
        uppers[i] = pieces[i].upper;
    }
    UNPROTECT(1);
    return frame;
}

SEXP r_hdr(SEXP stored, SEXP probability) {
    return with_stored(hdr, (SEXP[]){stored, probability});
}

// 64 bits from R's own generator, so that draws follow set.seed().
uint64_t next_seed(void) {
    GetRNGstate();
    uint64_t high = R_unif_index(0x1p32);
    uint64_t low = R_unif_index(0x1p32);
    PutRNGstate();
    return high << 32 | low;
}

static SEXP draw(call_scope *scope, const SEXP *arguments) {
    bool none = as_number(arguments[1], "nsim", 1) == 0;
    size_t count = none ? 0 : as_count(arguments[1], "nsim", 1);
    check_length(count);
    kernfold_exec exec = scope_exec(scope, R_NilValue);
    size_t dimensions = describe_fit(scope, scope->fit).dimensions, capacity = count * dimensions;
    SEXP values = PROTECT(Rf_allocVector(REALSXP, capacity));
    if (dimensions > 1) set_extents(values, (size_t[]){count, dimensions}, 2);
    scope_check(scope, kernfold_fit_draw(scope->fit, next_seed(), count, as_output(values),
                                         capacity, &exec, &scope->error));
    UNPROTECT(1);
    return values;
}

SEXP r_draw(SEXP stored, SEXP count) {
    return with_stored(draw, (SEXP[]){stored, count});
}
