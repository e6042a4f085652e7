//! Traffic flow: the intelligent driver model, with a peekable iterator over the cars.
use differentiate::prelude::*;

pub const X: &[f64] = &[1.4, 1.2, 15.0, 2.0];

#[derive(Clone, Debug, Differentiable)]
struct Car {
    position: f64,
    speed: f64,
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let (acceleration, headway, desired_speed, braking) = (x[0], x[1], x[2], x[3]);
    let mut cars: Vec<Car> = (0..4)
        .map(|n| Car {
            position: 22.0 * n as f64,
            speed: 12.0 - n as f64,
        })
        .collect();
    for _ in 0..10 {
        let before = cars.clone();
        let mut queue = before.iter().peekable();
        cars.clear();
        while let Some(car) = queue.next() {
            let mut drive = 1.0 - (car.speed / desired_speed).powi(4);
            if let Some(leader) = queue.peek()
                && let gap = leader.position - car.position
                && gap < 100.0
            {
                let closing = car.speed * (car.speed - leader.speed)
                    / (2.0 * (acceleration * braking).sqrt());
                drive -= ((2.0 + car.speed * headway + closing) / gap).powi(2);
            }
            let speed = (car.speed + 0.5 * acceleration * drive).max(0.0);
            cars.push(Car {
                position: car.position + 0.5 * speed,
                speed,
            });
        }
    }
    match cars.as_slice() {
        [tail, .., head] => head.position - tail.position,
        _ => unreachable!("a platoon has several cars"),
    }
}
