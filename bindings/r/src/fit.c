#include "shim.h"

static SEXP fit(call_scope *scope, const SEXP *arguments) {
    SEXP request = arguments[0];
    kernfold_sample sample = as_sample(request);
    size_t dimensions = count_axes(&sample);
    window_list windows = as_windows(request, dimensions);
    kernfold_options options = as_options(scope, request, dimensions);
    scope_check(scope, kernfold_fit_new(&sample, &options, &scope->fit, &scope->error));
    SEXP stored = new_stored(scope, scope->fit);
    return new_fit(scope, scope->fit, stored, arguments[1], &windows, &options.exec);
}

SEXP r_fit(SEXP request, SEXP provenance) {
    return with_scope(fit, (SEXP[]){request, provenance});
}

// Frees what new_fit() used, and gives the scope its next fit.
static void take_fit(call_scope *scope, size_t index) {
    kernfold_fit_free(scope->fit);
    kernfold_view_free(scope->view);
    kernfold_bytes_free(scope->bytes);
    scope->view = NULL;
    scope->bytes = NULL;
    scope->fit = scope->fits[index];
    scope->fits[index] = NULL;
}

static SEXP fit_each(call_scope *scope, const SEXP *arguments) {
    window_list windows = as_windows(arguments[2], 1);
    kernfold_options options = as_options(scope, arguments[0], 1);
    kernfold_sample sample = as_sample(arguments[0]);
    size_t count = XLENGTH(arguments[1]);
    if (count > KERNFOLD_MAX_FITS) {
        refuse(KERNFOLD_ERROR_TOO_LARGE, "%.0f bandwidths are past the limit of %d", (double)count,
               KERNFOLD_MAX_FITS);
    }
    scope->fits = R_Calloc(count, kernfold_fit *);
    scope->fit_count = count;
    scope_check(scope, kernfold_fit_each(&sample, &options, REAL_RO(arguments[1]), count,
                                         scope->fits, &scope->error));
    SEXP results = PROTECT(Rf_allocVector(VECSXP, count));
    for (size_t i = 0; i < count; i++) {
        take_fit(scope, i);
        SEXP stored = new_stored(scope, scope->fit);
        SET_VECTOR_ELT(results, i,
                       new_fit(scope, scope->fit, stored, arguments[3], &windows, &options.exec));
    }
    UNPROTECT(1);
    return results;
}

SEXP r_fit_each(SEXP request, SEXP bandwidths, SEXP window, SEXP provenance) {
    return with_scope(fit_each, (SEXP[]){request, bandwidths, window, provenance});
}

static SEXP restore(call_scope *scope, const SEXP *arguments) {
    window_list windows = as_windows(arguments[1], describe_fit(scope, scope->fit).dimensions);
    kernfold_exec exec = scope_exec(scope, R_NilValue);
    return new_fit(scope, scope->fit, arguments[0], arguments[2], &windows, &exec);
}

SEXP r_restore(SEXP stored, SEXP window, SEXP provenance) {
    return with_stored(restore, (SEXP[]){stored, window, provenance});
}

static SEXP dimensions(call_scope *scope, const SEXP *arguments) {
    (void)arguments;
    return Rf_ScalarInteger((int)describe_fit(scope, scope->fit).dimensions);
}

SEXP r_dimensions(SEXP stored) {
    return with_stored(dimensions, &stored);
}
