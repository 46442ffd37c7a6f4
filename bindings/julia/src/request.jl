# The data and options that fitting and selecting share. A new option is added here, once.

const Bandwidth = Union{Real,Name}

"A sample and its options in the library's form, with the memory that they point into."
struct Request
    sample::C.Sample
    options::C.Options
    threads::Int
    progress::Any
    owners::Any
end

function Request(
    x,
    bandwidth::Bandwidth;
    kernel::Name = :gaussian,
    adjust::Real = 1,
    tol::Optional{Real} = nothing,
    weights::Optional{AbstractVector} = nothing,
    counts::Optional{AbstractVector} = nothing,
    drop_non_finite::Bool = false,
    threads::Integer = 0,
    progress = nothing,
    unknown...,
)
    # Julia's own error would name this constructor, which the caller has never heard of.
    isempty(unknown) || throw(ArgumentError("unknown keyword `$(first(keys(unknown)))`"))
    options = C.Options()
    @checked kernfold_options_init(options::Ref{C.Options}, sizeof(C.Options)::Csize_t)
    options.kernel = kernel_code(kernel)
    options.adjust = adjust
    options.tol = number_or_default(tol, options.tol, :tol)
    given = set_bandwidth!(options, bandwidth)

    data = Columns(x, :x; missing_as_nan = drop_non_finite)
    weight_column = isnothing(weights) ? nothing : Columns(weights, :weights)
    count_column = isnothing(counts) ? nothing : Columns(counts, :counts)
    sample = C.Sample(
        sizeof(C.Sample),
        pointer(data),
        length(data),
        drop_non_finite,
        pointer_or_null(weight_column),
        pointer_or_null(count_column),
    )
    owners = (data, weight_column, count_column, given)
    return Request(sample, options, threads, progress, owners)
end

pointer_or_null(columns::Optional{Columns}) = isnothing(columns) ? C_NULL : pointer(columns)

"Set the method or the given bandwidth, and return any memory that `options` now points into."
function set_bandwidth!(options::C.Options, method::Name)::Nothing
    options.method = method_code(method)
    return nothing
end

function set_bandwidth!(options::C.Options, h::Real)::Vector{Float64}
    given = Float64[h]
    options.bandwidth = pointer(given)
    options.bandwidth_length = length(given)
    return given
end

"Run `call(sample::C.Sample, options::C.Options)`."
function submit(call::F, request::Request) where {F}
    return GC.@preserve request with_exec(request.threads, request.progress) do exec
        request.options.exec = exec
        call(request.sample, request.options)
    end
end
