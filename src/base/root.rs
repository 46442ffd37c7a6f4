//! Where a condition stops holding. Unlike a general root finder, these keep to the side on which
//! it holds, which matters at a jump.

/// The last point from `inside` towards `outside` at which `holds`, by bisection.
pub(crate) fn edge(mut inside: f64, mut outside: f64, holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..f64::MANTISSA_DIGITS {
        let middle = inside.midpoint(outside);
        if middle == inside {
            break;
        }
        *(if holds(middle) { &mut inside } else { &mut outside }) = middle;
    }
    inside
}

/// Closes in on the last point at which a function is not negative, by the Illinois form of regula
/// falsi. A smooth function takes a few steps, and one that jumps at most three times bisection's.
pub(crate) struct Bracket {
    pub inside: f64,
    outside: f64,
    /// The function at the two ends. That at an end which keeps being passed over is shrunk.
    values: [f64; 2],
    last_moved: Option<usize>,
    /// The widths one and two steps ago.
    earlier: [f64; 2],
}

impl Bracket {
    /// From two points, each with the function's value there.
    pub fn new((inside, above): (f64, f64), (outside, below): (f64, f64)) -> Self {
        let earlier = [f64::INFINITY; 2];
        Self { inside, outside, values: [above, below], last_moved: None, earlier }
    }

    fn width(&self) -> f64 {
        (self.outside - self.inside).abs()
    }

    /// The point to try next, unless the ends are within this `tolerance` or are neighbours.
    pub fn trial(&self, tolerance: f64) -> Option<f64> {
        let Self { inside, outside, values: [above, below], .. } = *self;
        let is_between = |x: &f64| inside.min(outside) < *x && *x < inside.max(outside);
        // A chord that keeps clear of the ends can land just past the root, and close the bracket.
        let margin = (tolerance / 2.0 / self.width()).min(0.5);
        let share = (above / (above - below)).max(margin).min(1.0 - margin);
        let chord = Some(inside + (outside - inside) * share)
            .filter(|_| above >= 0.0 && below < 0.0 && self.width() <= self.earlier[1] / 2.0);
        let trial = chord.filter(is_between).or(Some(inside.midpoint(outside)).filter(is_between));
        trial.filter(|_| self.width() > tolerance)
    }

    /// Moves one end to `x`, where the function has this `value`.
    pub fn narrow(&mut self, x: f64, value: f64) {
        let end = usize::from(value < 0.0 || value.is_nan());
        self.earlier = [self.width(), self.earlier[0]];
        *[&mut self.inside, &mut self.outside][end] = x;
        self.values[end] = value;
        if self.last_moved.replace(end) == Some(end) {
            self.values[1 - end] /= 2.0;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn solve(f: fn(f64) -> f64) -> (f64, usize) {
        let (mut bracket, mut steps) = (Bracket::new((0.0, f(0.0)), (2.0, f(2.0))), 0);
        while let Some(x) = bracket.trial(1e-12) {
            bracket.narrow(x, f(x));
            steps += 1;
        }
        (bracket.inside, steps)
    }

    #[test]
    fn a_smooth_root_takes_few_steps() {
        let (root, steps) = solve(|x| 2.0 - x * x);
        assert!((0.0..=1e-12).contains(&(2.0_f64.sqrt() - root)), "{root}");
        assert!(steps <= 12, "{steps}");
    }

    #[test]
    fn a_jump_is_found_from_the_inside() {
        let (root, steps) = solve(|x| if x <= 0.7 { 1e-9 } else { -1.0 });
        assert!((0.0..=1e-12).contains(&(0.7 - root)), "{root}");
        assert!(steps <= 3 * 41, "{steps}");
    }
}
