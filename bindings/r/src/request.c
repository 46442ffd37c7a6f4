#include "shim.h"

#include <math.h>

kernfold_sample as_sample(SEXP request) {
    SEXP x = get_field(request, "x");
    const kernfold_accumulator *accumulator = as_accumulator(x);
    column_list columns = accumulator ? (column_list){0} : as_columns(x, "x");
    SEXP chain = get_field(request, "chain");
    bool one_chain = Rf_isLogical(chain);
    return (kernfold_sample){
        .size = sizeof(kernfold_sample),
        .columns = columns.items,
        .dimensions = columns.count,
        .drop_non_finite = as_flag(get_field(request, "na.rm"), "na.rm"),
        .weights = as_optional_column(get_field(request, "weights")),
        .counts = as_optional_column(get_field(request, "counts")),
        .one_chain = one_chain,
        .chains = one_chain ? NULL : as_optional_column(chain),
        .accumulator = accumulator,
    };
}

static void set_bandwidth(kernfold_options *options, SEXP bw) {
    if (Rf_isString(bw)) {
        kernfold_error error;
        check(kernfold_method_parse(as_string(bw, "bw"), &options->method, &error), &error);
    } else if (!Rf_isNull(bw)) {
        double *given = (double *)R_alloc(1, sizeof *given);
        *given = as_number(bw, "bw", 0);
        options->bandwidth = given;
    }
}

static kernfold_boundary as_boundary(SEXP request) {
    const char *name = as_string(get_field(request, "boundary"), "boundary");
    kernfold_boundary boundary;
    kernfold_error error;
    check(kernfold_boundary_parse(name, &boundary, &error), &error);
    if (!as_flag(get_field(request, "periodic"), "periodic")) return boundary;
    if (boundary == KERNFOLD_BOUNDARY_REFLECT) {
        refuse(KERNFOLD_ERROR_BAD_ARGUMENT, "a periodic density has no boundary to reflect in");
    }
    return KERNFOLD_BOUNDARY_PERIODIC;
}

static const kernfold_support *as_support(SEXP request) {
    SEXP bounds = get_field(request, "bounds");
    kernfold_support *support = (kernfold_support *)R_alloc(1, sizeof *support);
    support->lower = Rf_isNull(bounds) ? -INFINITY : REAL_ELT(bounds, 0);
    support->upper = Rf_isNull(bounds) ? INFINITY : REAL_ELT(bounds, 1);
    support->boundary = as_boundary(request);
    return support;
}

// Abramson's square-root law.
static const double USUAL_SENSITIVITY = 0.5;

static double as_sensitivity(SEXP adaptive) {
    if (Rf_isLogical(adaptive)) return as_flag(adaptive, "adaptive") ? USUAL_SENSITIVITY : 0;
    return as_number(adaptive, "adaptive", 0);
}

kernfold_options as_options(call_scope *scope, SEXP request) {
    kernfold_options options;
    scope_check(scope, kernfold_options_init(&options, sizeof options, &scope->error));
    set_bandwidth(&options, get_field(request, "bw"));
    options.kernel = as_kernel(get_field(request, "kernel"));
    options.adjust = as_number(get_field(request, "adjust"), "adjust", options.adjust);
    options.tol = as_number(get_field(request, "tol"), "tol", options.tol);
    options.support = as_support(request);
    options.adaptive = as_sensitivity(get_field(request, "adaptive"));
    options.exec = scope_exec(scope, get_field(request, "threads"));
    return options;
}

kernfold_window as_window(SEXP window) {
    kernfold_window defaults = kernfold_window_default();
    return (kernfold_window){
        .from = as_number(get_field(window, "from"), "from", defaults.from),
        .to = as_number(get_field(window, "to"), "to", defaults.to),
        .cut = as_number(get_field(window, "cut"), "cut", defaults.cut),
        .nodes = as_count(get_field(window, "n"), "n", defaults.nodes),
    };
}
