//! Navigation: the length of a route, through newtypes and an iterator passed to a function.
use differentiate::prelude::*;

pub const X: &[f64] = &[51.5, -0.1, 48.9, 2.4, 41.9, 12.5];

#[derive(Clone, Copy, Differentiable)]
struct Radians(f64);

#[derive(Clone, Copy, Differentiable)]
struct Waypoint {
    latitude: Radians,
    longitude: Radians,
}

#[differentiate]
impl Waypoint {
    const EARTH_RADIUS: f64 = 6.371;

    fn distance_to(&self, other: &Self) -> f64 {
        let haversine = |Radians(a): Radians, Radians(b): Radians| ((b - a) / 2.0).sin().powi(2);
        let h = haversine(self.latitude, other.latitude)
            + self.latitude.0.cos()
                * other.latitude.0.cos()
                * haversine(self.longitude, other.longitude);
        2.0 * Self::EARTH_RADIUS * h.sqrt().atan2((1.0 - h).sqrt())
    }
}

#[differentiate]
fn length(route: impl Iterator<Item = Waypoint>) -> f64 {
    let mut previous: Option<Waypoint> = None;
    let mut total = 0.0;
    for point in route {
        if let Some(from) = previous.replace(point) {
            total += from.distance_to(&point);
        }
    }
    total
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let route = x.chunks(2).map(|degrees| Waypoint {
        latitude: Radians(degrees[0].to_radians()),
        longitude: Radians(degrees[1].to_radians()),
    });
    length(route)
}
