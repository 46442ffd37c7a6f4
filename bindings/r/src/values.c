#include "shim.h"

#include <math.h>
#include <string.h>

double as_number(SEXP value, const char *name, double fallback) {
    if (Rf_isNull(value)) return fallback;
    bool numeric = (Rf_isReal(value) || Rf_isInteger(value)) && !Rf_inherits(value, "integer64");
    double number = numeric && XLENGTH(value) == 1 ? Rf_asReal(value) : NA_REAL;
    if (isnan(number)) refuse(KERNFOLD_ERROR_BAD_ARGUMENT, "'%s' must be one number", name);
    return number;
}

size_t as_count(SEXP value, const char *name, size_t fallback) {
    if (Rf_isNull(value)) return fallback;
    double count = as_number(value, name, 0);
    if (count < 1 || count != floor(count)) {
        refuse(KERNFOLD_ERROR_BAD_ARGUMENT, "'%s' must be a positive whole number", name);
    }
    return count < (double)SIZE_MAX ? (size_t)count : SIZE_MAX;
}

bool as_flag(SEXP value, const char *name) {
    if (!Rf_isLogical(value) || XLENGTH(value) != 1 || LOGICAL_ELT(value, 0) == NA_LOGICAL) {
        refuse(KERNFOLD_ERROR_BAD_ARGUMENT, "'%s' must be TRUE or FALSE", name);
    }
    return LOGICAL_ELT(value, 0);
}

const char *as_string(SEXP value, const char *name) {
    if (!Rf_isString(value) || XLENGTH(value) != 1 || STRING_ELT(value, 0) == NA_STRING) {
        refuse(KERNFOLD_ERROR_BAD_ARGUMENT, "'%s' must be one name", name);
    }
    return Rf_translateCharUTF8(STRING_ELT(value, 0));
}

static R_xlen_t field_index(SEXP list, const char *name) {
    SEXP names = Rf_getAttrib(list, R_NamesSymbol);
    const SEXP *each = STRING_PTR_RO(names);
    for (R_xlen_t i = 0, count = XLENGTH(names); i < count; i++) {
        const char *candidate = CHAR(each[i]);
        if (*candidate == *name && strcmp(candidate, name) == 0) return i;
    }
    refuse(KERNFOLD_ERROR_INTERNAL, "no field '%s'", name);
}

// `name` is a literal, whose address finds its symbol sooner than R's own table does.
static SEXP symbol_of(const char *name) {
    enum { SLOTS = 509 };
    static const char *names[SLOTS];
    static SEXP symbols[SLOTS];
    size_t slot = (uintptr_t)name % SLOTS;
    if (names[slot] != name) {
        symbols[slot] = Rf_install(name);
        names[slot] = name;
    }
    return symbols[slot];
}

// An element of a list, or an argument in a function's frame, which is evaluated if need be.
SEXP get_field(SEXP holder, const char *name) {
    if (Rf_isEnvironment(holder)) return Rf_eval(symbol_of(name), holder);
    return VECTOR_ELT(holder, field_index(holder, name));
}

// Allocates nothing, so `value` needs no protection.
void set_field(SEXP list, const char *name, SEXP value) {
    SET_VECTOR_ELT(list, field_index(list, name), value);
}

// A data frame whose columns are yet to be added. `names` ends with "".
SEXP new_frame(const char **names, size_t rows) {
    SEXP frame = PROTECT(Rf_mkNamed(VECSXP, names));
    // R's compact form of automatic row names.
    SEXP row_names = PROTECT(Rf_allocVector(INTSXP, rows > 0 ? 2 : 0));
    if (rows > 0) {
        INTEGER(row_names)[0] = NA_INTEGER;
        INTEGER(row_names)[1] = -(int)rows;
    }
    Rf_setAttrib(frame, R_RowNamesSymbol, row_names);
    Rf_setAttrib(frame, R_ClassSymbol, Rf_mkString("data.frame"));
    UNPROTECT(2);
    return frame;
}

// Returns the column, which the frame protects, for the caller to fill.
SEXP add_column(SEXP frame, const char *name, SEXPTYPE type, size_t rows) {
    SEXP column = Rf_allocVector(type, rows);
    set_field(frame, name, column);
    return column;
}

SEXP new_doubles(const double *values, size_t count) {
    SEXP vector = Rf_allocVector(REALSXP, count);
    if (count > 0) memcpy(REAL(vector), values, count * sizeof *values);
    return vector;
}

// Makes an array of `values`, which the caller protects.
void set_extents(SEXP values, const size_t *extents, size_t count) {
    SEXP dim = PROTECT(Rf_allocVector(INTSXP, count));
    for (size_t i = 0; i < count; i++) INTEGER(dim)[i] = (int)extents[i];
    Rf_setAttrib(values, R_DimSymbol, dim);
    UNPROTECT(1);
}

// A square matrix, or a plain number if it has just one entry.
SEXP new_square(const double *entries, size_t side) {
    SEXP matrix = PROTECT(new_doubles(entries, side * side));
    if (side > 1) set_extents(matrix, (size_t[]){side, side}, 2);
    UNPROTECT(1);
    return matrix;
}

// Null becomes NA.
SEXP new_string(const char *text) {
    return Rf_ScalarString(text ? Rf_mkCharCE(text, CE_UTF8) : NA_STRING);
}
