#include "shim.h"

#include <math.h>
#include <string.h>

static kernfold_kernel count_kernels(void) {
    kernfold_kernel count = 0;
    while (kernfold_kernel_name(count)) count++;
    return count;
}

// As match.arg() would, this takes any start of a name that fits only one kernel.
kernfold_kernel as_kernel(SEXP name) {
    const char *text = as_string(name, "kernel");
    size_t length = strlen(text);
    kernfold_kernel kernel = 0;
    int matches = 0;
    for (kernfold_kernel candidate = 0, count = count_kernels(); candidate < count; candidate++) {
        if (strncmp(kernfold_kernel_name(candidate), text, length) == 0) {
            kernel = candidate;
            matches++;
        }
    }
    if (matches != 1) {
        kernfold_error error;
        check(kernfold_kernel_parse(text, &kernel, &error), &error);
    }
    return kernel;
}

SEXP r_kernel_name(SEXP kernel) {
    return new_string(kernfold_kernel_name(as_kernel(kernel)));
}

SEXP r_kernel_table(void) {
    kernfold_kernel count = count_kernels();
    const char *names[] = {"kernel", "half_width", "roughness", "efficiency", "amise_constant", ""};
    SEXP frame = PROTECT(new_frame(names, count));
    SEXP kernels = add_column(frame, "kernel", STRSXP, count);
    double *half_widths = REAL(add_column(frame, "half_width", REALSXP, count));
    double *roughnesses = REAL(add_column(frame, "roughness", REALSXP, count));
    double *efficiencies = REAL(add_column(frame, "efficiency", REALSXP, count));
    double *amise_constants = REAL(add_column(frame, "amise_constant", REALSXP, count));

    for (kernfold_kernel kernel = 0; kernel < count; kernel++) {
        kernfold_kernel_info info;
        kernfold_error error;
        check(kernfold_kernel_describe(kernel, &info, sizeof info, &error), &error);
        SET_STRING_ELT(kernels, kernel, Rf_mkChar(kernfold_kernel_name(kernel)));
        half_widths[kernel] = info.half_width;
        roughnesses[kernel] = info.roughness;
        efficiencies[kernel] = info.efficiency;
        amise_constants[kernel] = info.amise_constant;
    }
    UNPROTECT(1);
    return frame;
}

SEXP r_kernel_pdf(SEXP points, SEXP kernel) {
    kernfold_kernel code = as_kernel(kernel);
    SEXP result = PROTECT(new_doubles(REAL_RO(points), XLENGTH(points)));
    double *values = REAL(result);
    kernfold_error error;
    for (R_xlen_t i = 0, count = XLENGTH(result); i < count; i++) {
        if (isnan(values[i])) continue;
        check(kernfold_kernel_pdf(code, values[i], &values[i], &error), &error);
    }
    UNPROTECT(1);
    return result;
}

SEXP r_amise_bandwidth(SEXP roughness, SEXP n, SEXP kernel) {
    double bandwidth;
    kernfold_error error;
    check(kernfold_amise_bandwidth(as_number(roughness, "roughness", NAN), as_number(n, "n", NAN),
                                   as_kernel(kernel), &bandwidth, &error),
          &error);
    return Rf_ScalarReal(bandwidth);
}
