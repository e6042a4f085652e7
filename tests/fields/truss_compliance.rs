//! Structural engineering: a truss relaxed by Gauss-Seidel, with members that borrow their material.
use differentiate::prelude::*;

pub const X: &[f64] = &[2.0, 1.3, 0.9, 1.1];

#[derive(Differentiable)]
struct Material {
    modulus: f64,
}

#[derive(Differentiable)]
struct Member<'a> {
    material: &'a Material,
    anchor: [f64; 2],
    area: f64,
}

#[differentiate]
impl Member<'_> {
    fn add_stiffness(&self, joint: [f64; 2], matrix: &mut [[f64; 2]; 2]) {
        let span = [joint[0] - self.anchor[0], joint[1] - self.anchor[1]];
        let k = self.material.modulus * self.area / span[0].hypot(span[1]).powi(3);
        for (row, a) in matrix.iter_mut().zip(span) {
            for (entry, b) in row.iter_mut().zip(span) {
                *entry += k * a * b;
            }
        }
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let (steel, timber) = (Material { modulus: x[0] }, Material { modulus: 0.4 });
    let members = [
        Member {
            material: &steel,
            anchor: [0.0, 0.0],
            area: x[1],
        },
        Member {
            material: &timber,
            anchor: [1.0, 0.0],
            area: 2.0,
        },
        Member {
            material: &steel,
            anchor: [2.5, 0.0],
            area: 1.0,
        },
    ];
    let mut k = [[0.0; 2]; 2];
    members
        .iter()
        .for_each(|member| member.add_stiffness([x[2], x[3]], &mut k));
    let (load, mut u) = ([0.3, -1.0], [0.0; 2]);
    for i in (0..2).cycle().take(16) {
        u[i] = (load[i] - k[i][1 - i] * u[1 - i]) / k[i][i];
    }
    load[0] * u[0] + load[1] * u[1]
}
