// An R accumulator holds its stored bytes, so it can be saved and sent to other processes. They are
// a lazy vector over the library's handle, so a loop of pushes never has to write them.

#include "shim.h"

#include <R_ext/Altrep.h>

// The first datum is a pointer to the handle, and the second is the bytes once they are asked for.
static R_altrep_class_t lazy_bytes;

static bool is_lazy(SEXP stored) {
    return ALTREP(stored) && R_altrep_inherits(stored, lazy_bytes);
}

// The handle behind what r_accumulator_open() returned.
const kernfold_accumulator *as_accumulator(SEXP stored) {
    return is_lazy(stored) ? R_ExternalPtrAddr(R_altrep_data1(stored)) : NULL;
}

static SEXP write_bytes(call_scope *scope, const SEXP *stored) {
    const kernfold_accumulator *accumulator = as_accumulator(*stored);
    scope_check(scope, kernfold_accumulator_to_bytes(accumulator, &scope->bytes, &scope->error));
    return new_raw(scope);
}

static SEXP bytes_of(SEXP stored) {
    if (Rf_isNull(R_altrep_data2(stored))) {
        PROTECT(stored);
        R_set_altrep_data2(stored, with_scope(write_bytes, &stored));
        UNPROTECT(1);
    }
    return R_altrep_data2(stored);
}

static R_xlen_t lazy_length(SEXP stored) {
    return XLENGTH(bytes_of(stored));
}

static void *lazy_data(SEXP stored, Rboolean writeable) {
    (void)writeable;
    return RAW(bytes_of(stored));
}

void accumulator_init(DllInfo *dll) {
    lazy_bytes = R_make_altraw_class("lazy_bytes", "kernfold", dll);
    R_set_altrep_Length_method(lazy_bytes, lazy_length);
    R_set_altvec_Dataptr_method(lazy_bytes, lazy_data);
}

static void free_accumulator(SEXP pointer) {
    kernfold_accumulator_free(R_ExternalPtrAddr(pointer));
}

static kernfold_accumulator_info describe(const kernfold_accumulator *accumulator) {
    kernfold_accumulator_info info;
    kernfold_error error;
    check(kernfold_accumulator_describe(accumulator, &info, sizeof info, &error), &error);
    return info;
}

// Hands `scope->accumulator` over to a lazy vector.
static SEXP new_lazy_bytes(call_scope *scope) {
    // R's collector cannot see the library's memory. Ballast of the same size, which is never
    // touched, makes it run as often as it should. The ballast must age with the pointer, or the
    // collector would be content with the young objects and leave old handles for long.
    SEXP ballast = PROTECT(Rf_allocVector(RAWSXP, describe(scope->accumulator).footprint));
    // R would put this off for many turns of a short loop.
    R_RunPendingFinalizers();
    SEXP pointer = PROTECT(R_MakeExternalPtr(NULL, R_NilValue, ballast));
    R_RegisterCFinalizer(pointer, free_accumulator);
    R_SetExternalPtrAddr(pointer, scope->accumulator);
    scope->accumulator = NULL;
    SEXP stored = R_new_altrep(lazy_bytes, pointer, R_NilValue);
    MARK_NOT_MUTABLE(stored);
    UNPROTECT(2);
    return stored;
}

// `scope->accumulator` as an R object, whose axes have the names `columns`.
static SEXP new_result(call_scope *scope, SEXP columns) {
    kernfold_accumulator_info info = describe(scope->accumulator);
    const char *names[] = {"n", "dropped", "dim", "memory", "columns", "stored", ""};
    SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
    set_field(result, "n", Rf_ScalarReal(info.observations));
    set_field(result, "dropped", Rf_ScalarReal((double)info.dropped));
    set_field(result, "dim", Rf_ScalarInteger((int)info.dimensions));
    set_field(result, "memory", Rf_ScalarReal((double)info.memory));
    set_field(result, "columns", columns);
    set_field(result, "stored", new_lazy_bytes(scope));
    Rf_classgets(result, PROTECT(Rf_mkString("kernfold_accumulator")));
    UNPROTECT(2);
    return result;
}

// Sets `scope->accumulator` to one that may be changed.
static void open_copy(call_scope *scope, SEXP stored) {
    kernfold_accumulator **copy = &scope->accumulator;
    kernfold_error *error = &scope->error;
    if (is_lazy(stored)) {
        scope_check(scope, kernfold_accumulator_copy(as_accumulator(stored), copy, error));
    } else if (TYPEOF(stored) == RAWSXP) {
        size_t count = XLENGTH(stored);
        scope_check(scope, kernfold_accumulator_from_bytes(RAW_RO(stored), count, copy, error));
    } else {
        refuse(KERNFOLD_ERROR_BAD_STORED_FORM, "a stored accumulator must be a raw vector");
    }
}

static SEXP create(call_scope *scope, const SEXP *arguments) {
    size_t dimensions = as_count(arguments[0], "dim", 1);
    size_t memory = as_count(arguments[1], "memory", KERNFOLD_DEFAULT_MEMORY);
    scope_check(scope,
                kernfold_accumulator_new(dimensions, memory, &scope->accumulator, &scope->error));
    return new_result(scope, R_NilValue);
}

SEXP r_accumulator_new(SEXP dimensions, SEXP memory) {
    return with_scope(create, (SEXP[]){dimensions, memory});
}

static SEXP open_bytes(call_scope *scope, const SEXP *stored) {
    open_copy(scope, *stored);
    return new_result(scope, R_NilValue);
}

SEXP r_accumulator_open(SEXP stored) {
    return with_scope(open_bytes, &stored);
}

static SEXP push(call_scope *scope, const SEXP *arguments) {
    SEXP request = arguments[1];
    kernfold_sample chunk = as_sample(request);
    kernfold_exec exec = scope_exec(scope, get_field(request, "threads"));
    open_copy(scope, arguments[0]);
    scope_check(scope, kernfold_accumulator_push(scope->accumulator, &chunk, &exec, &scope->error));
    return new_result(scope, arguments[2]);
}

SEXP r_accumulator_push(SEXP stored, SEXP request, SEXP columns) {
    return with_scope(push, (SEXP[]){stored, request, columns});
}

static SEXP merge(call_scope *scope, const SEXP *arguments) {
    const kernfold_accumulator *other = as_accumulator(arguments[1]);
    open_copy(scope, arguments[0]);
    scope_check(scope, kernfold_accumulator_merge(scope->accumulator, other, &scope->error));
    return new_result(scope, arguments[2]);
}

SEXP r_accumulator_merge(SEXP stored, SEXP opened, SEXP columns) {
    return with_scope(merge, (SEXP[]){stored, opened, columns});
}
