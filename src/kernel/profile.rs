//! The compact kernels on [−1, 1], in the two forms that sums over sorted data can be split by.

#[derive(Clone, Copy, Debug)]
pub(crate) enum Profile {
    /// Σ cₖ |t|ᵏ.
    Polynomial([f64; 5]),
    /// level + amplitude × cos(frequency × t).
    Wave { level: f64, amplitude: f64, frequency: f64 },
}

impl Profile {
    #[inline]
    pub fn at(self, t: f64) -> f64 {
        self.derivative(0, t.abs())
    }

    /// A derivative at `t` in [0, 1], taken from inside at the ends.
    #[inline]
    fn derivative(self, order: u8, t: f64) -> f64 {
        match self {
            Self::Polynomial(mut terms) => {
                for _ in 0..order {
                    terms = [terms[1], 2.0 * terms[2], 3.0 * terms[3], 4.0 * terms[4], 0.0];
                }
                terms.iter().rfold(0.0, |sum, term| sum * t + term)
            }
            Self::Wave { level, amplitude, frequency } => {
                let phase = frequency * t + f64::from(order) * std::f64::consts::FRAC_PI_2;
                let wave = amplitude * frequency.powi(order.into()) * phase.cos();
                if order == 0 { level + wave } else { wave }
            }
        }
    }

    /// The sum of the sizes of the jumps.
    pub fn total_jump(self) -> f64 {
        2.0 * self.at(1.0).abs()
    }

    /// The sum of the sizes of the jumps in slope.
    pub fn total_corner(self) -> f64 {
        2.0 * (self.derivative(1, 0.0).abs() + self.derivative(1, 1.0).abs())
    }

    /// The largest second derivative in size, which each kernel has at its centre or its end.
    pub fn most_curvature(self) -> f64 {
        self.derivative(2, 0.0).abs().max(self.derivative(2, 1.0).abs())
    }
}
