//! Student's distribution, for intervals whose variance comes from a few independent parts.

use std::f64::consts::{FRAC_PI_2, SQRT_2};

use special::Beta as _;

use super::root::edge;

/// Student's t with these degrees of freedom, or the standard normal if they are infinite.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Student(pub f64);

impl Student {
    /// P(|t| > `c`).
    pub fn tails(self, c: f64) -> f64 {
        let (Self(freedom), half) = (self, self.0 / 2.0);
        if freedom.is_infinite() {
            return libm::erfc(c / SQRT_2);
        }
        (freedom / (freedom + c * c)).inc_beta(half, 0.5, half.ln_beta(0.5))
    }

    /// The chance that a pair of uncorrelated t variables with one denominator is farther than
    /// `c` from the origin.
    pub fn beyond_circle(self, c: f64) -> f64 {
        match self.0 {
            f64::INFINITY => (-c * c / 2.0).exp(),
            freedom => (1.0 + c * c / freedom).powf(-freedom / 2.0),
        }
    }
}

/// The value that is exceeded with probability `alpha`, given the chance of exceeding any value.
pub(crate) fn critical_value(alpha: f64, exceeds: impl Fn(f64) -> f64) -> f64 {
    edge(0.0, FRAC_PI_2, |angle| exceeds(angle.tan()) >= alpha).tan()
}

#[cfg(test)]
mod tests {
    use super::{Student, critical_value};

    #[test]
    fn quantiles_match_r() {
        // qt(0.975, df)
        for (freedom, expected) in
            [(1.0, 12.706_205), (2.0, 4.302_653), (31.0, 2.039_513), (f64::INFINITY, 1.959_964)]
        {
            let found = critical_value(0.05, |c| Student(freedom).tails(c));
            assert!((found - expected).abs() < 1e-6, "{found}");
        }
    }
}
