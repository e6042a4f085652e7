//! Types without floats need no derive: as fields, as type arguments, and as any receiver.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.7, 1.3, 0.4];

#[differentiate]
trait Kernel {
    fn at(&self, distance: f64) -> f64;
    fn into_peak(self, width: f64) -> f64;
    fn mass(width: f64) -> f64;
}

#[derive(Clone, Copy)]
struct Gaussian;

#[differentiate]
impl Kernel for Gaussian {
    fn at(&self, distance: f64) -> f64 { (-distance * distance).exp() }
    fn into_peak(self, width: f64) -> f64 { 1.0 / Self::mass(width) }
    fn mass(width: f64) -> f64 { width * std::f64::consts::PI.sqrt() }
}

#[derive(Clone, Copy)]
enum Link { Identity, Log }

struct Layout { link: Link, copies: usize }

#[derive(Differentiable)]
struct Smoother<K> { kernel: K, width: f64, layout: Layout }

#[differentiate]
impl<K: Kernel> Smoother<K> {
    fn at(&self, distance: f64) -> f64 {
        let value = self.kernel.at(distance / self.width) * self.layout.copies as f64;
        match self.layout.link {
            Link::Identity => value,
            Link::Log => value.ln(),
        }
    }
}

trait Noise {
    fn draw(&mut self) -> f64;
}

struct Alternating(bool);

impl Noise for Alternating {
    fn draw(&mut self) -> f64 {
        self.0 = !self.0;
        if self.0 { 0.1 } else { -0.2 }
    }
}

#[differentiate]
fn noisy_peak(kernel: impl Kernel, width: f64, noise: &mut impl Noise) -> f64 { kernel.into_peak(width + noise.draw()) }

/// The fields of a range are in no struct of this crate.
#[differentiate]
fn over(interval: std::ops::Range<f64>, height: f64) -> f64 { (interval.end - interval.start) * height }

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let smoother = Smoother { kernel: Gaussian, width: x[1], layout: Layout { link: Link::Log, copies: 3 } };
    let of_field = Gaussian.at(smoother.width) * Gaussian::mass(smoother.width);
    smoother.at(x[0]) * noisy_peak(Gaussian, x[2], &mut Alternating(false)) + over(1.0..3.0, of_field)
}
