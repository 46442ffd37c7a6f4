#include "shim.h"

#include <math.h>

kernfold_sample as_sample(SEXP request) {
    SEXP x = get_field(request, "x");
    const kernfold_accumulator *accumulator = as_accumulator(x);
    column_list columns = accumulator ? (column_list){0} : as_columns(x, "x");
    SEXP chain = get_field(request, "chain");
    bool one_chain = Rf_isLogical(chain);
    const kernfold_column *labels = one_chain ? NULL : as_optional_column(chain);
    bool are_clusters = labels && !Rf_isNull(Rf_getAttrib(chain, Rf_install("clusters")));
    return (kernfold_sample){
        .size = sizeof(kernfold_sample),
        .columns = columns.items,
        .dimensions = columns.count,
        .drop_non_finite = as_flag(get_field(request, "na.rm"), "na.rm"),
        .weights = as_optional_column(get_field(request, "weights")),
        .counts = as_optional_column(get_field(request, "counts")),
        .one_chain = one_chain,
        .chains = are_clusters ? NULL : labels,
        .accumulator = accumulator,
        .clusters = are_clusters ? labels : NULL,
    };
}

size_t count_axes(const kernfold_sample *sample) {
    if (!sample->accumulator) return sample->dimensions;
    kernfold_accumulator_info info;
    kernfold_error error;
    check(kernfold_accumulator_describe(sample->accumulator, &info, sizeof info, &error), &error);
    return info.dimensions;
}

// An argument's value for one axis. If several axes differ in it, R/axes.R has made it a list.
static SEXP axis_field(SEXP holder, const char *name, size_t axis, size_t dimensions) {
    SEXP value = get_field(holder, name);
    if (dimensions == 1 || TYPEOF(value) != VECSXP) return value;
    if ((size_t)XLENGTH(value) != dimensions) {
        refuse(KERNFOLD_ERROR_INTERNAL, "'%s' is not a list by axis", name);
    }
    return VECTOR_ELT(value, axis);
}

static void set_bandwidth(kernfold_options *options, SEXP bw, size_t dimensions) {
    if (Rf_isNull(bw)) return;
    if (Rf_isString(bw)) {
        kernfold_error error;
        check(kernfold_method_parse(as_string(bw, "bw"), &options->method, &error), &error);
    } else if (dimensions > 1) {
        options->bandwidth = REAL_RO(bw);
        options->bandwidth_length = XLENGTH(bw);
    } else if (Rf_isNumeric(bw) && XLENGTH(bw) > 1) {
        refuse(KERNFOLD_ERROR_BAD_ARGUMENT,
               "'bw' must be one number; for two variables give cbind(x, y), and for several "
               "bandwidths use kde_each()");
    } else {
        double *given = (double *)R_alloc(1, sizeof *given);
        *given = as_number(bw, "bw", 0);
        options->bandwidth = given;
    }
}

static void set_shape(kernfold_options *options, SEXP shape) {
    if (Rf_isNull(shape)) return;
    kernfold_error error;
    check(kernfold_shape_parse(as_string(shape, "shape"), &options->shape, &error), &error);
}

static kernfold_boundary as_boundary(SEXP name, SEXP periodic) {
    kernfold_boundary boundary;
    kernfold_error error;
    check(kernfold_boundary_parse(as_string(name, "boundary"), &boundary, &error), &error);
    if (!as_flag(periodic, "periodic")) return boundary;
    if (boundary == KERNFOLD_BOUNDARY_REFLECT) {
        refuse(KERNFOLD_ERROR_BAD_ARGUMENT, "a periodic density has no boundary to reflect in");
    }
    return KERNFOLD_BOUNDARY_PERIODIC;
}

static void set_supports(kernfold_options *options, SEXP request, size_t dimensions) {
    kernfold_support *supports = (kernfold_support *)R_alloc(dimensions, sizeof *supports);
    for (size_t axis = 0; axis < dimensions; axis++) {
        SEXP bounds = axis_field(request, "bounds", axis, dimensions);
        supports[axis].lower = Rf_isNull(bounds) ? -INFINITY : REAL_ELT(bounds, 0);
        supports[axis].upper = Rf_isNull(bounds) ? INFINITY : REAL_ELT(bounds, 1);
        supports[axis].boundary = as_boundary(axis_field(request, "boundary", axis, dimensions),
                                              axis_field(request, "periodic", axis, dimensions));
    }
    options->support = supports;
    options->support_length = dimensions;
}

static void set_transforms(kernfold_options *options, SEXP request, size_t dimensions) {
    if (Rf_isNull(get_field(request, "transform"))) return;
    kernfold_transform *codes = (kernfold_transform *)R_alloc(dimensions, sizeof *codes);
    for (size_t axis = 0; axis < dimensions; axis++) {
        const char *name = as_string(axis_field(request, "transform", axis, dimensions), "transform");
        kernfold_error error;
        kernfold_status status = kernfold_transform_parse(name, &codes[axis], &error);
        if (dimensions > 1) error.column = (int64_t)axis;
        check(status, &error);
    }
    options->transform = codes;
    options->transform_length = dimensions;
}

// Abramson's square-root law.
static const double USUAL_SENSITIVITY = 0.5;

static double as_sensitivity(SEXP adaptive) {
    if (Rf_isLogical(adaptive)) return as_flag(adaptive, "adaptive") ? USUAL_SENSITIVITY : 0;
    return as_number(adaptive, "adaptive", 0);
}

kernfold_options as_options(call_scope *scope, SEXP request, size_t dimensions) {
    kernfold_options options;
    scope_check(scope, kernfold_options_init(&options, sizeof options, &scope->error));
    set_bandwidth(&options, get_field(request, "bw"), dimensions);
    set_shape(&options, get_field(request, "shape"));
    set_supports(&options, request, dimensions);
    set_transforms(&options, request, dimensions);
    options.kernel = as_kernel(get_field(request, "kernel"));
    options.adjust = as_number(get_field(request, "adjust"), "adjust", options.adjust);
    options.tol = as_number(get_field(request, "tol"), "tol", options.tol);
    options.adaptive = as_sensitivity(get_field(request, "adaptive"));
    options.exec = scope_exec(scope, get_field(request, "threads"));
    return options;
}

static window_list no_windows(SEXP window, size_t dimensions) {
    const char *names[] = {"from", "to", "n"};
    for (size_t i = 0; i < 3 * dimensions; i++) {
        if (Rf_isNull(axis_field(window, names[i % 3], i / 3, dimensions))) continue;
        refuse(KERNFOLD_ERROR_UNSUPPORTED, "'%s' is for a grid, which a fit of %d columns lacks",
               names[i % 3], (int)dimensions);
    }
    return (window_list){.count = 0};
}

window_list as_windows(SEXP window, size_t dimensions) {
    if (dimensions > KERNFOLD_MAX_DIMENSIONS) return no_windows(window, dimensions);
    kernfold_window usual = kernfold_window_default();
    window_list windows = {.count = dimensions};
    for (size_t axis = 0; axis < dimensions; axis++) {
        windows.items[axis] = (kernfold_window){
            .from = as_number(axis_field(window, "from", axis, dimensions), "from", usual.from),
            .to = as_number(axis_field(window, "to", axis, dimensions), "to", usual.to),
            .cut = as_number(axis_field(window, "cut", axis, dimensions), "cut", usual.cut),
            .nodes = as_count(axis_field(window, "n", axis, dimensions), "n", usual.nodes),
        };
    }
    return windows;
}
