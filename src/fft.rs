//! Real Fourier transforms, with plans kept per thread: planning costs more than transforming.

use std::cell::RefCell;

use realfft::RealFftPlanner;
use rustfft::num_complex::Complex64;

/// Longer plans are not kept, since their tables would outlive the job that needed them.
const LONGEST_KEPT: usize = 1 << 18;

fn with_planner<T>(length: usize, plan: impl FnOnce(&mut RealFftPlanner<f64>) -> T) -> T {
    thread_local! {
        static PLANNER: RefCell<RealFftPlanner<f64>> = RefCell::new(RealFftPlanner::new());
    }
    if length <= LONGEST_KEPT {
        PLANNER.with_borrow_mut(plan)
    } else {
        plan(&mut RealFftPlanner::new())
    }
}

/// The transform of `signal` from frequency 0 to Nyquist's.
pub(crate) fn forward(mut signal: Vec<f64>) -> Vec<Complex64> {
    let plan = with_planner(signal.len(), |planner| planner.plan_fft_forward(signal.len()));
    let mut spectrum = plan.make_output_vec();
    plan.process(&mut signal, &mut spectrum).expect("the plan made the buffer");
    spectrum
}

/// The signal, of even length, whose [`forward`] transform is `spectrum`.
pub(crate) fn inverse(mut spectrum: Vec<Complex64>) -> Vec<f64> {
    let length = 2 * (spectrum.len() - 1);
    let plan = with_planner(length, |planner| planner.plan_fft_inverse(length));
    let mut signal = plan.make_output_vec();
    plan.process(&mut spectrum, &mut signal).expect("a real signal's spectrum has real ends");
    let scale = 1.0 / length as f64;
    signal.iter_mut().for_each(|value| *value *= scale);
    signal
}
