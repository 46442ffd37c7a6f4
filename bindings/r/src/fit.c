#include "shim.h"

#include <math.h>

// What every fit starts as a copy of, which is far quicker than naming its fields.
static SEXP blank_fit;

void fit_init(void) {
    const char *names[] = {
        "x", "y", "bw", "method", "kernel", "n", "n.eff", "bounds", "boundary", "adaptive", "tol",
        "notes", "stored", "call", "data.name", "columns", "has.na", "",
    };
    blank_fit = Rf_mkNamed(VECSXP, names);
    R_PreserveObject(blank_fit);
    set_field(blank_fit, "notes", new_notes(NULL, 0));
    set_field(blank_fit, "has.na", Rf_ScalarLogical(FALSE));
    SEXP classes = PROTECT(Rf_allocVector(STRSXP, 2));
    SET_STRING_ELT(classes, 0, Rf_mkChar("kernfold"));
    SET_STRING_ELT(classes, 1, Rf_mkChar("density"));
    Rf_classgets(blank_fit, classes);
    UNPROTECT(1);
}

static void set_view(SEXP result, call_scope *scope, const kernfold_window *window,
                     const kernfold_exec *exec) {
    kernfold_error *error = &scope->error;
    const double *values;
    size_t count;
    scope_check(scope, kernfold_fit_view(scope->fit, window, 1, exec, &scope->view, error));
    scope_check(scope, kernfold_view_nodes(scope->view, 0, &values, &count, error));
    set_field(result, "x", new_doubles(values, count));
    scope_check(scope, kernfold_view_values(scope->view, &values, &count, error));
    set_field(result, "y", new_doubles(values, count));
}

static void set_description(SEXP result, call_scope *scope) {
    kernfold_fit_info info;
    double bandwidth;
    scope_check(scope, kernfold_fit_describe(scope->fit, &info, sizeof info, &scope->error));
    scope_check(scope, kernfold_fit_bandwidth(scope->fit, &bandwidth, 1, NULL, &scope->error));
    set_field(result, "bw", Rf_ScalarReal(bandwidth));
    set_field(result, "method", new_string(kernfold_method_name(info.method)));
    set_field(result, "kernel", new_string(kernfold_kernel_name(info.kernel)));
    set_field(result, "n", Rf_ScalarReal(info.observations));
    set_field(result, "n.eff", Rf_ScalarReal(info.effective_size));
    set_field(result, "adaptive", Rf_ScalarReal(info.adaptive));
    set_field(result, "tol", Rf_ScalarReal(info.tol));
}

static void set_support(SEXP result, call_scope *scope) {
    kernfold_support support;
    scope_check(scope, kernfold_fit_support(scope->fit, 0, &support, &scope->error));
    bool bounded = isfinite(support.lower) || isfinite(support.upper);
    const char *boundary = bounded ? kernfold_boundary_name(support.boundary) : NULL;
    set_field(result, "bounds", new_doubles((double[]){support.lower, support.upper}, 2));
    set_field(result, "boundary", new_string(boundary));
}

static void set_notes(SEXP result, call_scope *scope) {
    note_list fit, view;
    scope_check(scope, kernfold_fit_notes(scope->fit, &fit.items, &fit.count, &scope->error));
    scope_check(scope, kernfold_view_notes(scope->view, &view.items, &view.count, &scope->error));
    if (fit.count + view.count == 0) return;
    set_field(result, "notes", new_notes((note_list[]){fit, view}, 2));
}

// Copies the fields of a list, which may be NULL.
static void set_fields(SEXP result, SEXP fields) {
    SEXP names = Rf_getAttrib(fields, R_NamesSymbol);
    for (R_xlen_t i = 0; i < Rf_xlength(fields); i++) {
        set_field(result, CHAR(STRING_ELT(names, i)), VECTOR_ELT(fields, i));
    }
}

// `scope->fit`, whose bytes are `stored`, as an R object.
static SEXP new_result(call_scope *scope, SEXP stored, SEXP provenance,
                       const kernfold_window *window, const kernfold_exec *exec) {
    PROTECT(stored);
    SEXP result = PROTECT(Rf_shallow_duplicate(blank_fit));
    set_fields(result, provenance);
    set_field(result, "stored", stored);
    set_view(result, scope, window, exec);
    set_description(result, scope);
    set_support(result, scope);
    set_notes(result, scope);
    UNPROTECT(2);
    return result;
}

static SEXP fit(call_scope *scope, const SEXP *arguments) {
    SEXP request = arguments[0];
    kernfold_window window = as_window(request);
    kernfold_options options = as_options(scope, request);
    kernfold_sample sample = as_sample(request);
    scope_check(scope, kernfold_fit_new(&sample, &options, &scope->fit, &scope->error));
    return new_result(scope, new_stored(scope), arguments[1], &window, &options.exec);
}

SEXP r_fit(SEXP request, SEXP provenance) {
    return with_scope(fit, (SEXP[]){request, provenance});
}

// Frees what new_result() used, and gives the scope its next fit.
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
    kernfold_window window = as_window(arguments[2]);
    kernfold_options options = as_options(scope, arguments[0]);
    kernfold_sample sample = as_sample(arguments[0]);
    size_t count = XLENGTH(arguments[1]);
    scope->fits = R_Calloc(count, kernfold_fit *);
    scope->fit_count = count;
    scope_check(scope, kernfold_fit_each(&sample, &options, REAL_RO(arguments[1]), count,
                                         scope->fits, &scope->error));
    SEXP results = PROTECT(Rf_allocVector(VECSXP, count));
    for (size_t i = 0; i < count; i++) {
        take_fit(scope, i);
        SEXP stored = new_stored(scope);
        SET_VECTOR_ELT(results, i, new_result(scope, stored, arguments[3], &window, &options.exec));
    }
    UNPROTECT(1);
    return results;
}

SEXP r_fit_each(SEXP request, SEXP bandwidths, SEXP window, SEXP provenance) {
    return with_scope(fit_each, (SEXP[]){request, bandwidths, window, provenance});
}

static SEXP restore(call_scope *scope, const SEXP *arguments) {
    kernfold_window window = as_window(arguments[1]);
    kernfold_exec exec = scope_exec(scope, R_NilValue);
    return new_result(scope, arguments[0], arguments[2], &window, &exec);
}

SEXP r_restore(SEXP stored, SEXP window, SEXP provenance) {
    return with_stored(restore, (SEXP[]){stored, window, provenance});
}
