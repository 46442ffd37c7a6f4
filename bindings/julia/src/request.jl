# The options that fitting and selecting share. A new option is added here, once.

const Bandwidth = Union{Real,Name}

"Abramson's square-root law, which `adaptive = true` stands for."
const USUAL_SENSITIVITY = 0.5

"A sample and its options in the library's form, with the memory that they point into."
struct Request
    sample::Sample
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
    adaptive::Real = 0,
    bounds = nothing,
    boundary::Optional{Name} = nothing,
    periodic::Bool = false,
    threads::Integer = 0,
    progress = nothing,
    about_sample...,
)
    options = C.Options()
    @checked kernfold_options_init(options::Ref{C.Options}, sizeof(C.Options)::Csize_t)
    options.kernel = kernel_code(kernel)
    options.adjust = adjust
    options.adaptive = adaptive === true ? USUAL_SENSITIVITY : adaptive
    options.tol = number_or_default(tol, options.tol, :tol)
    given = set_bandwidth!(options, bandwidth)
    support = set_support!(options, bounds, boundary, periodic)
    return Request(Sample(x; about_sample...), options, threads, progress, (given, support))
end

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
        call(request.sample.view, request.options)
    end
end
