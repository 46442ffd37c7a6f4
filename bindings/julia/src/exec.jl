# Threads, progress and cancelling. No Julia exception may unwind through the library, so the
# callback catches it and cancels the call, and it is thrown again once the library has returned.

mutable struct Monitor
    const progress::Any
    thrown::Optional{Some{Any}}
end

function report_progress(fraction::Cdouble, context::Ptr{Cvoid})::Int32
    monitor = unsafe_pointer_to_objref(context)::Monitor
    try
        # A pending Ctrl-C is delivered here.
        reenable_sigint() do
            isnothing(monitor.progress) || monitor.progress(fraction)
        end
        return 0
    catch thrown
        monitor.thrown = Some{Any}(thrown)
        return 1
    end
end

"Run `call(exec::C.Exec)`, which Ctrl-C or an exception from `progress` cancels."
function with_exec(call::F, threads::Integer, progress) where {F}
    0 <= threads <= typemax(Int) ||
        throw(ArgumentError("`threads` must be a count, or 0 for automatic; got $threads"))
    monitor = Monitor(progress, nothing)
    callback = @cfunction(report_progress, Int32, (Cdouble, Ptr{Cvoid}))
    # `progress` may yield, and the library's frames must resume on the thread that they left.
    task = current_task()
    was_sticky = task.sticky
    task.sticky = true
    try
        return GC.@preserve monitor disable_sigint() do
            call(C.Exec(threads, callback, pointer_from_objref(monitor)))
        end
    finally
        task.sticky = was_sticky
        isnothing(monitor.thrown) || throw(something(monitor.thrown))
    end
end
