//! A mesh of 192 points that is skinned to a chain of 13 bones: a Jacobian of 576 by 26.

mod rigid;

use std::hint::black_box;

use differentiate::prelude::*;
use rigid::Motion;

struct Vertex {
    rest: [f64; 3],
    bones: [(usize, f64); 2],
}

#[differentiate(wrt(angles))]
fn skinned(angles: &[f64], mesh: &[Vertex]) -> Vec<f64> {
    let mut bones: Vec<Motion> = Vec::new();
    for pair in angles.chunks(2) {
        let joint = Motion::new(pair[0], pair[1], [0.3, 0.0, 0.0]);
        let bone = match bones.last() {
            Some(parent) => parent.after(&joint),
            None => joint,
        };
        bones.push(bone);
    }
    let mut positions = Vec::with_capacity(3 * mesh.len());
    for vertex in mesh {
        let mut position = [0.0; 3];
        for (bone, weight) in vertex.bones {
            let moved = bones[bone].apply(vertex.rest);
            for axis in 0..3 {
                position[axis] += weight * moved[axis];
            }
        }
        positions.extend(position);
    }
    positions
}

pub fn run() {
    let vertex = |(k, rest): (usize, &[f64])| Vertex {
        rest: [rest[0], rest[1], rest[2]],
        bones: [(k % 13, 0.7), ((k + 1) % 13, 0.3)],
    };
    let mesh = Vec::from_iter(crate::noise(576, 6).chunks(3).enumerate().map(vertex));
    let pose = crate::noise(26, 7);
    let jacobian = skinned::jacobian(&pose, &mesh);
    let row = Vec::from_iter((0..26).map(|column| jacobian[(500, column)]));
    crate::verify(&pose, &row, |pose| skinned(pose, &mesh)[500]);
    crate::report(
        "mesh, 576 by 26",
        || skinned(black_box(&pose), &mesh),
        || skinned::jacobian(black_box(&pose), &mesh),
    );
}
