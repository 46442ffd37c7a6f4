# Kernels and methods by name. The library holds the lists, so new ones need no change here.

kernel_code(name::Name)::Int32 =
    output(code -> @checked(kernfold_kernel_parse(name::Cstring, code::Ref{Int32})), Int32)

# A hyphen cannot be typed in a symbol.
const SJ_DPI = (julia = :sj_dpi, library = Symbol("sj-dpi"))

method_code(name::Name)::Int32 = output(Int32) do code
    spelling = Symbol(name) === SJ_DPI.julia ? SJ_DPI.library : name
    @checked kernfold_method_parse(spelling::Cstring, code::Ref{Int32})
end

"The kernel with this code, or `nothing` past the last."
function kernel_name(code::Integer)::Optional{Symbol}
    name = @ccall libkernfold.kernfold_kernel_name(code::Int32)::Cstring
    return name == C_NULL ? nothing : symbol(name)
end

function method_name(code::Integer)::Optional{Symbol}
    code == C.METHOD_NONE && return nothing
    name = symbol(@ccall libkernfold.kernfold_method_name(code::Int32)::Cstring)
    return name === SJ_DPI.library ? SJ_DPI.julia : name
end

"""
    kernel_table() -> Vector{<:NamedTuple}

A row for each kernel, scaled to standard deviation 1: its name `kernel`, its `roughness` R(K),
the `half_width` of its support, its `efficiency` relative to the Epanechnikov kernel, and its
`amise_constant`. A text that puts the kernel on [-1, 1] has the bandwidth `h * half_width`.
"""
function kernel_table()
    codes = Iterators.takewhile(!isnothing ∘ kernel_name, Iterators.countfrom(0))
    return [kernel_row(code) for code in codes]
end

function kernel_row(code::Int)
    (; roughness, half_width, efficiency, amise_constant) = output(C.KernelInfo) do info
        @checked kernfold_kernel_describe(
            code::Int32, info::Ref{C.KernelInfo}, sizeof(C.KernelInfo)::Csize_t,
        )
    end
    kernel = kernel_name(code)::Symbol
    return (; kernel, roughness, half_width, efficiency, amise_constant)
end

"""
    Kernfold.kernel_pdf(kernel, u) -> Float64

The density at `u` of the named kernel, scaled to standard deviation 1.
"""
kernel_pdf(kernel::Name, u::Real) = output(Cdouble) do value
    @checked kernfold_kernel_pdf(kernel_code(kernel)::Int32, u::Cdouble, value::Ref{Cdouble})
end

"""
    amise_bandwidth(roughness, n, kernel = :gaussian) -> Float64

The bandwidth with the least asymptotic mean integrated squared error, for `n` draws from a
density f with ∫f″² = `roughness`. The standard normal has a roughness of `3 / (8√π)`.
"""
amise_bandwidth(roughness::Real, n::Real, kernel::Name = :gaussian) = output(Cdouble) do h
    @checked kernfold_amise_bandwidth(
        roughness::Cdouble, n::Cdouble, kernel_code(kernel)::Int32, h::Ref{Cdouble},
    )
end
