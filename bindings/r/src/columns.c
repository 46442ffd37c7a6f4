#include "shim.h"

// A fixed trip count lets compilers vectorise the scan at R's usual -O2.
enum { SCAN_BLOCK = 256 };

static bool any_missing(const int *values, size_t length) {
    const int missing = NA_INTEGER;
    int found = 0;
    size_t i = 0;
    for (; i + SCAN_BLOCK <= length && !found; i += SCAN_BLOCK) {
        for (size_t j = 0; j < SCAN_BLOCK; j++) found |= values[i + j] == missing;
    }
    for (; i < length && !found; i++) found = values[i] == missing;
    return found;
}

// A vector with no memory of its own, such as 1:n, is read into scratch space: asking for its
// pointer would expand the user's object for good.
static const void *elements(SEXP values) {
    const void *data = DATAPTR_OR_NULL(values);
    if (data) return data;
    R_xlen_t length = XLENGTH(values);
    if (Rf_isReal(values)) {
        double *scratch = (double *)R_alloc(length, sizeof *scratch);
        REAL_GET_REGION(values, 0, length, scratch);
        return scratch;
    }
    int *scratch = (int *)R_alloc(length, sizeof *scratch);
    INTEGER_GET_REGION(values, 0, length, scratch);
    return scratch;
}

void check_length(size_t length) {
    if ((uint64_t)length > KERNFOLD_MAX_ROWS) {
        refuse(KERNFOLD_ERROR_TOO_LARGE, "%.0f values are more than the limit of %.0f",
               (double)length, (double)KERNFOLD_MAX_ROWS);
    }
}

// All the elements of a double or integer vector, whatever its dimensions.
static kernfold_column as_column(SEXP values) {
    size_t length = XLENGTH(values);
    check_length(length);
    // R gives an empty vector a misaligned address.
    const void *data = length > 0 ? elements(values) : NULL;
    if (Rf_isReal(values)) return (kernfold_column){data, length, 1, KERNFOLD_ELEMENT_F64};
    if (INTEGER_NO_NA(values) || !any_missing(data, length)) {
        return (kernfold_column){data, length, 1, KERNFOLD_ELEMENT_I32};
    }
    // To the library NA_integer_ is just a number, so it has to become a NaN.
    const int *integers = data;
    double *scratch = (double *)R_alloc(length, sizeof *scratch);
    for (size_t i = 0; i < length; i++) {
        scratch[i] = integers[i] == NA_INTEGER ? NA_REAL : integers[i];
    }
    return (kernfold_column){scratch, length, 1, KERNFOLD_ELEMENT_F64};
}

static kernfold_column *new_columns(size_t count) {
    return (kernfold_column *)R_alloc(count, sizeof(kernfold_column));
}

static size_t count_columns(SEXP values, const char *name) {
    int dimensions = Rf_length(Rf_getAttrib(values, R_DimSymbol));
    if (dimensions > 2) {
        refuse(KERNFOLD_ERROR_BAD_ARGUMENT, "'%s' has %d dimensions; give a vector or a matrix",
               name, dimensions);
    }
    return dimensions == 2 ? Rf_ncols(values) : 1;
}

static column_list list_columns(SEXP list, const char *name) {
    size_t count = XLENGTH(list);
    kernfold_column *columns = new_columns(count);
    for (size_t i = 0; i < count; i++) {
        if (count_columns(VECTOR_ELT(list, i), name) != 1) {
            refuse(KERNFOLD_ERROR_BAD_ARGUMENT, "a column of '%s' is itself a matrix", name);
        }
        columns[i] = as_column(VECTOR_ELT(list, i));
    }
    return (column_list){columns, count};
}

static column_list matrix_columns(SEXP matrix, const char *name) {
    size_t count = count_columns(matrix, name);
    kernfold_column *columns = new_columns(count);
    kernfold_column all = as_column(matrix);
    size_t width = all.element == KERNFOLD_ELEMENT_F64 ? sizeof(double) : sizeof(int);
    for (size_t i = 0; i < count; i++) {
        columns[i] = all;
        columns[i].length = all.length / count;
        if (all.data) columns[i].data = (const char *)all.data + i * columns[i].length * width;
    }
    return (column_list){columns, count};
}

// The columns of a numeric vector or matrix, or of a list of numeric vectors.
column_list as_columns(SEXP data, const char *name) {
    column_list columns =
        TYPEOF(data) == VECSXP ? list_columns(data, name) : matrix_columns(data, name);
    if (columns.count == 0) refuse(KERNFOLD_ERROR_EMPTY, "'%s' has no columns", name);
    return columns;
}

const kernfold_column *as_optional_column(SEXP values) {
    if (Rf_isNull(values)) return NULL;
    kernfold_column *column = new_columns(1);
    *column = as_column(values);
    return column;
}

// Where the library is to write the elements of a double vector.
double *as_output(SEXP values) {
    return XLENGTH(values) > 0 ? REAL(values) : NULL;
}
