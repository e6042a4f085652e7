//! Planar n-body integration: a Vec of structs, split_first_mut to update pairs, for over &mut.
use differentiate::prelude::*;

const DT: f64 = 0.05;

#[derive(Clone, Debug, Differentiable)]
struct Body {
    pos: [f64; 2],
    vel: [f64; 2],
    mass: f64,
}

#[differentiate]
fn kick(bodies: &mut [Body]) {
    for i in 0..bodies.len() {
        let (a, rest) = bodies[i..].split_first_mut().unwrap();
        for b in rest {
            let d = [b.pos[0] - a.pos[0], b.pos[1] - a.pos[1]];
            let pull = DT * (d[0] * d[0] + d[1] * d[1] + 0.01).powf(-1.5);
            for k in 0..2 {
                a.vel[k] += b.mass * pull * d[k];
                b.vel[k] -= a.mass * pull * d[k];
            }
        }
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut bodies: Vec<Body> = x
        .chunks(3)
        .map(|c| Body {
            pos: [c[0], c[1]],
            vel: [-c[1], c[0]],
            mass: c[2],
        })
        .collect();
    for _ in 0..10 {
        kick(&mut bodies);
        for b in &mut bodies {
            b.pos[0] += DT * b.vel[0];
            b.pos[1] += DT * b.vel[1];
        }
    }
    bodies
        .iter()
        .map(|Body { vel, mass, .. }| 0.5 * mass * (vel[0].powi(2) + vel[1].powi(2)))
        .sum()
}
