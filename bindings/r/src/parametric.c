#include "shim.h"

static kernfold_family as_family(SEXP name) {
    kernfold_family family;
    kernfold_error error;
    check(kernfold_family_parse(as_string(name, "family"), &family, &error), &error);
    return family;
}

// A value for each of the family's parameters, under its name.
static SEXP new_parameters(const kernfold_dist *dist, const double *values) {
    SEXP vector = PROTECT(new_doubles(values, dist->count));
    SEXP names = PROTECT(Rf_allocVector(STRSXP, dist->count));
    for (size_t i = 0; i < dist->count; i++) {
        SET_STRING_ELT(names, i, Rf_mkChar(kernfold_family_parameter_name(dist->family, i)));
    }
    Rf_setAttrib(vector, R_NamesSymbol, names);
    UNPROTECT(2);
    return vector;
}

// The list that R/parametric.R completes.
static SEXP new_dist(const kernfold_dist *dist) {
    const char *names[] = {"family", "method", "estimate", "sd",       "vcov", "loglik",
                           "n",      "n.eff",  "dropped",  "discrete", ""};
    SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
    set_field(result, "family", new_string(kernfold_family_name(dist->family)));
    set_field(result, "method", new_string(kernfold_estimation_name(dist->method)));
    set_field(result, "estimate", new_parameters(dist, dist->parameters));
    set_field(result, "sd", new_parameters(dist, dist->standard_errors));
    set_field(result, "vcov", new_doubles(dist->covariance, dist->count * dist->count));
    set_field(result, "loglik", Rf_ScalarReal(dist->log_likelihood));
    set_field(result, "n", Rf_ScalarReal(dist->observations));
    set_field(result, "n.eff", Rf_ScalarReal(dist->effective_size));
    set_field(result, "dropped", Rf_ScalarReal(dist->dropped));
    set_field(result, "discrete", Rf_ScalarLogical(dist->discrete != 0));
    UNPROTECT(1);
    return result;
}

static SEXP fit_dist(call_scope *scope, const SEXP *arguments) {
    kernfold_error *error = &scope->error;
    kernfold_family family = as_family(arguments[1]);
    kernfold_estimation method;
    check(kernfold_estimation_parse(as_string(arguments[2], "method"), &method, error), error);
    kernfold_exec exec = scope_exec(scope, get_field(arguments[0], "threads"));
    kernfold_sample sample = as_sample(arguments[0]);
    kernfold_dist dist;
    scope_check(scope, kernfold_dist_fit(&sample, family, method, &dist, sizeof dist, &exec, error));
    return new_dist(&dist);
}

SEXP r_fit_dist(SEXP request, SEXP family, SEXP method) {
    return with_scope(fit_dist, (SEXP[]){request, family, method});
}

static SEXP dist_pdf(call_scope *scope, const SEXP *arguments) {
    kernfold_family family = as_family(arguments[0]);
    SEXP parameters = arguments[1];
    column_list points = as_columns(arguments[2], "newdata");
    if (points.count > 1) refuse(KERNFOLD_ERROR_UNSUPPORTED, "'newdata' must have one column");
    bool take_log = as_flag(arguments[3], "log");
    kernfold_exec exec = scope_exec(scope, arguments[4]);

    size_t count = points.items[0].length;
    SEXP values = PROTECT(Rf_allocVector(REALSXP, count));
    scope_check(scope,
                kernfold_dist_pdf(family, REAL_RO(parameters), XLENGTH(parameters), take_log,
                                  points.items, as_output(values), count, &exec, &scope->error));
    restore_missing(as_output(values), points.items);
    UNPROTECT(1);
    return values;
}

SEXP r_dist_pdf(SEXP family, SEXP parameters, SEXP points, SEXP log, SEXP threads) {
    return with_scope(dist_pdf, (SEXP[]){family, parameters, points, log, threads});
}
