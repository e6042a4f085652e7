//! Finds the joint angles that bring a robot arm's hand to a target, by damped least squares.
//!
//! `cargo run --example inverse_kinematics --features nalgebra`

use differentiate::prelude::*;
use nalgebra::{DMatrix, DVector, Matrix3, Vector3};

struct Joint {
    axis: Vector3<f64>,
    /// From this joint to the next.
    link: Vector3<f64>,
}

/// Rodrigues' formula, for an axis of length one.
#[differentiate(wrt(angle))]
fn rotation(axis: &Vector3<f64>, angle: f64) -> Matrix3<f64> {
    let cross = axis.cross_matrix();
    Matrix3::identity() + cross * angle.sin() + cross * cross * (1.0 - angle.cos())
}

#[differentiate(wrt(angles))]
fn hand(angles: &DVector<f64>, arm: &[Joint]) -> Vector3<f64> {
    let (mut frame, mut position) = (Matrix3::identity(), Vector3::zeros());
    for (joint, &angle) in arm.iter().zip(angles) {
        frame *= rotation(&joint.axis, angle);
        position += frame * joint.link;
    }
    position
}

fn main() {
    let joint = |axis, link| Joint { axis, link };
    let arm = [
        joint(Vector3::z(), Vector3::new(0.0, 0.0, 0.4)),
        joint(Vector3::y(), Vector3::new(0.5, 0.0, 0.0)),
        joint(Vector3::y(), Vector3::new(0.4, 0.0, 0.0)),
        joint(Vector3::z(), Vector3::new(0.15, 0.0, 0.0)),
    ];
    let target = Vector3::new(0.3, 0.5, 0.8);

    let mut angles = DVector::from_element(arm.len(), 0.3);
    for _ in 0..30 {
        let jacobian = DMatrix::from(hand::jacobian(&angles, &arm));
        let damped = jacobian.tr_mul(&jacobian) + DMatrix::identity(arm.len(), arm.len()) * 0.01;
        let descent = jacobian.tr_mul(&(target - hand(&angles, &arm)));
        angles += damped
            .cholesky()
            .expect("damping makes it definite")
            .solve(&descent);
    }

    let miss = (hand(&angles, &arm) - target).norm();
    println!(
        "angles {:.4?} miss the target by {miss:.1e}",
        angles.as_slice()
    );
    assert!(miss < 1e-9);
}
