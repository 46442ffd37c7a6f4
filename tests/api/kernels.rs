//! The kernels' constants, and estimates with each against sums computed in R.

use std::f64::consts::PI;

use kernfold::{Kde, Kernel, Method, amise_bandwidth};

use crate::support::{assert_close, data, oracle};

#[test]
fn constants_match_the_published_table() {
    for (kernel, half_width, roughness, efficiency) in [
        (Kernel::Epanechnikov, 5_f64.sqrt(), 0.268328, 1.0),
        (Kernel::Biweight, 7_f64.sqrt(), 0.269975, 0.9939),
        (Kernel::Rectangular, 3_f64.sqrt(), 0.288675, 0.9295),
        (Kernel::Gaussian, f64::INFINITY, 0.282095, 0.9512),
    ] {
        assert_close(kernel.half_width().min(99.0), half_width.min(99.0), 1e-15);
        assert_close(kernel.roughness(), roughness, 2e-6);
        assert_close(kernel.amise_constant(), roughness, 2e-6);
        assert_close(kernel.efficiency(), efficiency, 6e-5);
    }
}

#[test]
fn every_kernel_has_unit_area_and_variance() {
    for kernel in Kernel::ALL {
        let panel = kernel.half_width().min(10.0) / 50.0;
        let integral = |f: &dyn Fn(f64) -> f64| -> f64 {
            (-50..50).map(f64::from).map(|k| oracle::gauss(k * panel, (k + 1.0) * panel, f)).sum()
        };
        assert_close(integral(&|u| kernel.pdf(u)), 1.0, 1e-12);
        assert_close(integral(&|u| u * u * kernel.pdf(u)), 1.0, 1e-12);
        assert_close(integral(&|u| oracle::kernel(kernel, u).powi(2)), kernel.roughness(), 1e-12);
        assert_eq!(kernel.name().to_uppercase().parse(), Ok(kernel));
    }
}

#[test]
fn the_asymptotic_optimum_for_a_normal_is_the_normal_rule() {
    let h = amise_bandwidth(3.0 / (8.0 * PI.sqrt()), 1000.0, Kernel::Gaussian).unwrap();
    assert_close(h, (4.0 / 3000_f64).powf(0.2), 1e-14);
}

#[test]
fn old_faithful_matches_r() {
    let eruptions = data::eruptions();
    for (kernel, values, score) in [
        (Kernel::Gaussian, [0.3599737, 0.0572174, 0.4996690], -0.3984967),
        (Kernel::Epanechnikov, [0.3418808, 0.0556358, 0.4911530], -0.3921375),
        (Kernel::Biweight, [0.3474584, 0.0561722, 0.4933157], -0.3940040),
        (Kernel::Rectangular, [0.3254671, 0.0566030, 0.4882006], -0.3916039),
    ] {
        for (tol, allowed) in [(1e-4, 0.5e-4), (0.0, 1e-7)] {
            let options = Kde::new().kernel(kernel).tol(tol);
            let fit = options.bandwidth(0.3).fit(&eruptions).unwrap();
            for (x, value) in [2.05, 3.05, 4.45].into_iter().zip(values) {
                assert!((fit.pdf(x) - value).abs() <= allowed, "{kernel:?} at {x}");
            }
            let scores = options.bandwidth(Method::Lscv).cv_score(&eruptions, &[0.3]).unwrap();
            assert!((scores[0] - score).abs() <= allowed, "{kernel:?}: {scores:?}");
        }
    }
    let m1 = Kde::new().bandwidth(Method::M1).cv_score(&eruptions, &[0.3]).unwrap();
    assert_close(m1[0], -0.3958464, 1e-5);
}
