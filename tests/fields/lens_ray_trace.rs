//! Optics: meridional rays through spherical surfaces, where a ray may be lost.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.25, -0.2, 1.52, 0.6];

#[derive(Clone, Copy, Differentiable)]
struct Ray {
    offset: f64,
    angle: f64,
}

#[derive(Differentiable)]
struct Surface {
    curvature: f64,
    index_ratio: f64,
    gap: f64,
}

#[differentiate]
fn checked_asin(sine: f64) -> Option<f64> {
    (sine.abs() < 1.0).then(|| sine.asin())
}

#[differentiate]
fn refract(ray: Ray, surface: &Surface) -> Option<Ray> {
    let incidence = checked_asin(ray.offset * surface.curvature + ray.angle.sin())?;
    let refracted = checked_asin(surface.index_ratio * incidence.sin())?;
    let angle = ray.angle - incidence + refracted;
    let offset = (refracted.sin() - angle.sin()) / surface.curvature + surface.gap * angle.sin();
    Some(Ray { offset, angle })
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let lens = [
        Surface {
            curvature: x[0],
            index_ratio: x[2].recip(),
            gap: x[3],
        },
        Surface {
            curvature: x[1],
            index_ratio: x[2],
            gap: 3.5,
        },
    ];
    [0.2, 0.5, 0.9, 7.0]
        .into_iter()
        .filter_map(|offset| lens.iter().try_fold(Ray { offset, angle: 0.0 }, refract))
        .map(|Ray { offset, angle }| (offset / angle.cos()).powi(2))
        .sum()
}
