#include "shim.h"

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
    set_field(result, "tol", Rf_ScalarReal(info.tol));
}

static void set_notes(SEXP result, call_scope *scope) {
    note_list fit, view;
    scope_check(scope, kernfold_fit_notes(scope->fit, &fit.items, &fit.count, &scope->error));
    scope_check(scope, kernfold_view_notes(scope->view, &view.items, &view.count, &scope->error));
    set_field(result, "notes", new_notes((note_list[]){fit, view}, 2));
}

// `scope->fit`, whose bytes are `stored`, as the list that R/kde.R completes.
static SEXP new_result(call_scope *scope, SEXP stored, const kernfold_window *window,
                       const kernfold_exec *exec) {
    const char *names[] = {"x",     "y",   "bw",    "method", "kernel", "n",
                           "n.eff", "tol", "notes", "stored", ""};
    PROTECT(stored);
    SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
    set_field(result, "stored", stored);
    set_view(result, scope, window, exec);
    set_description(result, scope);
    set_notes(result, scope);
    UNPROTECT(2);
    return result;
}

static SEXP fit(call_scope *scope, const SEXP *arguments) {
    SEXP request = arguments[0];
    kernfold_window window = as_window(arguments[1]);
    kernfold_options options = as_options(scope, request);
    kernfold_sample sample = as_sample(request);
    scope_check(scope, kernfold_fit_new(&sample, &options, &scope->fit, &scope->error));
    return new_result(scope, new_stored(scope), &window, &options.exec);
}

SEXP r_fit(SEXP request, SEXP window) {
    return with_scope(fit, (SEXP[]){request, window});
}

static SEXP restore(call_scope *scope, const SEXP *arguments) {
    SEXP stored = arguments[0];
    kernfold_window window = as_window(arguments[1]);
    kernfold_exec exec = scope_exec(scope, R_NilValue);
    open_stored(scope, stored);
    SEXP result = new_result(scope, stored, &window, &exec);
    keep_open(scope, stored);
    return result;
}

SEXP r_restore(SEXP stored, SEXP window) {
    return with_scope(restore, (SEXP[]){stored, window});
}
