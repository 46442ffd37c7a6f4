# The garbage collector sees only the few bytes that wrap a native object, so left to itself it
# would let gigabytes of dead fits pile up. This ledger tells it when to run.

"Bytes of stored form that may be held before a collection. Small fits occupy about twice that."
const NATIVE_BUDGET = 32 * 2^20

"Bytes for the grids of a fit with this many axes, which its stored form leaves out."
const GRID_ALLOWANCE = (0, 2^18, 2^21)

"Bytes for the table that a joint fit makes at its first query of the whole distribution."
const TABLE_ALLOWANCE = 6 * 2^20

mutable struct Ledger
    @atomic held::Int
    @atomic limit::Int
    @atomic collecting::Bool  # Not a lock: holding one would put off the finalizers.
end

const LEDGER = Ledger(0, NATIVE_BUDGET, false)

function hold_native(bytes::Int)::Nothing
    held = @atomic LEDGER.held += bytes
    held > LEDGER.limit && collect_native()
    return nothing
end

function release_native(bytes::Int)::Nothing
    @atomic LEDGER.held -= bytes
    return nothing
end

function collect_native()::Nothing
    (@atomicswap LEDGER.collecting = true) && return nothing
    try
        GC.gc(false)
        if LEDGER.held > LEDGER.limit * 3 ÷ 4
            GC.gc(true)
            # Doubling keeps full collections rare when the fits really are in use.
            @atomic LEDGER.limit = max(NATIVE_BUDGET, 2 * LEDGER.held)
        end
    finally
        @atomic LEDGER.collecting = false
    end
    return nothing
end
