#include "shim.h"

#include <math.h>

// NA is a NaN with a payload, which the library need not keep.
static void restore_missing(double *values, const kernfold_column *points) {
    if (points->element != KERNFOLD_ELEMENT_F64) return;
    const double *at = points->data;
    for (size_t i = 0; i < points->length; i++) {
        if (isnan(values[i])) values[i] = at[i];
    }
}

static SEXP predict(call_scope *scope, const SEXP *arguments) {
    SEXP stored = arguments[0];
    column_list points = as_columns(arguments[1], "newdata");
    kernfold_quantity quantity =
        as_flag(arguments[2], "log") ? KERNFOLD_QUANTITY_LOG_PDF : KERNFOLD_QUANTITY_PDF;
    kernfold_exec exec = scope_exec(scope, arguments[3]);

    size_t count = points.items[0].length;
    SEXP values = PROTECT(Rf_allocVector(REALSXP, count));
    double *output = count > 0 ? REAL(values) : NULL;
    open_stored(scope, stored);
    scope_check(scope, kernfold_fit_evaluate(scope->fit, quantity, points.items, points.count,
                                             output, count, &exec, &scope->error));
    keep_open(scope, stored);
    restore_missing(output, &points.items[0]);
    UNPROTECT(1);
    return values;
}

SEXP r_predict(SEXP stored, SEXP points, SEXP log, SEXP threads) {
    return with_scope(predict, (SEXP[]){stored, points, log, threads});
}
