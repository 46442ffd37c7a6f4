#include "shim.h"

kernfold_sample as_sample(SEXP request) {
    column_list columns = as_columns(get_field(request, "x"), "x");
    return (kernfold_sample){
        .size = sizeof(kernfold_sample),
        .columns = columns.items,
        .dimensions = columns.count,
        .drop_non_finite = as_flag(get_field(request, "na.rm"), "na.rm"),
        .weights = as_optional_column(get_field(request, "weights")),
        .counts = as_optional_column(get_field(request, "counts")),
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

kernfold_options as_options(call_scope *scope, SEXP request) {
    kernfold_options options;
    scope_check(scope, kernfold_options_init(&options, sizeof options, &scope->error));
    set_bandwidth(&options, get_field(request, "bw"));
    options.kernel = as_kernel(get_field(request, "kernel"));
    options.adjust = as_number(get_field(request, "adjust"), "adjust", options.adjust);
    options.tol = as_number(get_field(request, "tol"), "tol", options.tol);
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
