//! ba: the sparse Jacobian of bundle adjustment residuals, one `jacobian_into` per observation.

use differentiate::prelude::*;

/// Rotation vector (3), centre (3), focal length, image offset (2), radial distortion (2).
pub type Camera = [f64; CAMERA_LEN];
pub const CAMERA_LEN: usize = 11;

#[differentiate]
fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[differentiate]
fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [
        a[1] * b[2] - a[2] * b[1],
        a[2] * b[0] - a[0] * b[2],
        a[0] * b[1] - a[1] * b[0],
    ]
}

/// Rodrigues' formula, or its first-order form where the axis is undefined.
#[differentiate]
fn rotate(rotation: [f64; 3], v: [f64; 3]) -> [f64; 3] {
    let squared_angle = dot(rotation, rotation);
    if squared_angle == 0.0 {
        let turn = cross(rotation, v);
        return [v[0] + turn[0], v[1] + turn[1], v[2] + turn[2]];
    }
    let angle = squared_angle.sqrt();
    let (sin, cos) = angle.sin_cos();
    let axis = rotation.map(|r| r / angle);
    let turn = cross(axis, v);
    let along = dot(axis, v) * (1.0 - cos);
    std::array::from_fn(|i| v[i] * cos + turn[i] * sin + axis[i] * along)
}

#[differentiate(wrt(camera, point, weight))]
fn reprojection_error(
    camera: &Camera,
    point: &[f64; 3],
    weight: f64,
    feature: [f64; 2],
) -> [f64; 2] {
    let relative = [
        point[0] - camera[3],
        point[1] - camera[4],
        point[2] - camera[5],
    ];
    let [x, y, depth] = rotate([camera[0], camera[1], camera[2]], relative);
    let (u, v) = (x / depth, y / depth);
    let squared_radius = u * u + v * v;
    let scale = camera[6] * (1.0 + squared_radius * (camera[9] + camera[10] * squared_radius));
    [
        weight * (u * scale + camera[7] - feature[0]),
        weight * (v * scale + camera[8] - feature[1]),
    ]
}

#[differentiate]
fn weight_error(weight: f64) -> f64 {
    1.0 - weight * weight
}

/// [`Scene::residuals`] as one differentiated function, whose `sparse_jacobian` needs no assembly.
#[cfg(feature = "sparse")]
#[differentiate(wrt(cameras, points, weights))]
pub fn residuals(
    cameras: &[Camera],
    points: &[[f64; 3]],
    weights: &[f64],
    features: &[[f64; 2]],
) -> Vec<f64> {
    let count = weights.len();
    let mut residuals = vec![0.0; 3 * count];
    for i in 0..count {
        let (camera, point) = (&cameras[i % cameras.len()], &points[i % points.len()]);
        let [x, y] = reprojection_error(camera, point, weights[i], features[i]);
        residuals[2 * i] = x;
        residuals[2 * i + 1] = y;
        residuals[2 * count + i] = weight_error(weights[i]);
    }
    residuals
}

/// Observation `i` is of point `i mod m` by camera `i mod n`.
pub struct Scene {
    pub cameras: Vec<Camera>,
    pub points: Vec<[f64; 3]>,
    pub weights: Vec<f64>,
    pub features: Vec<[f64; 2]>,
}

/// A matrix as compressed sparse rows, with 32-bit indices.
#[derive(Default)]
pub struct SparseRows {
    pub starts: Vec<u32>,
    pub columns: Vec<u32>,
    pub values: Vec<f64>,
}

impl SparseRows {
    fn clear(&mut self, rows: usize, entries: usize) {
        self.starts.clear();
        self.columns.clear();
        self.values.clear();
        self.starts.reserve(rows + 1);
        self.columns.reserve(entries);
        self.values.reserve(entries);
        self.starts.push(0);
    }

    fn push_row(&mut self, columns: &[u32], values: &[f64]) {
        self.columns.extend_from_slice(columns);
        self.values.extend_from_slice(values);
        self.starts.push(self.values.len() as u32);
    }
}

impl Scene {
    /// Two reprojection errors for each observation, then one weight error for each.
    pub fn residuals(&self) -> Vec<f64> {
        let mut residuals = Vec::with_capacity(3 * self.weights.len());
        for (i, (&weight, &feature)) in self.weights.iter().zip(&self.features).enumerate() {
            let camera = &self.cameras[i % self.cameras.len()];
            let point = &self.points[i % self.points.len()];
            residuals.extend(reprojection_error(camera, point, weight, feature));
        }
        residuals.extend(self.weights.iter().map(|&weight| weight_error(weight)));
        residuals
    }

    /// Rows: the residuals. Columns: cameras, points, weights.
    pub fn jacobian(&self) -> SparseRows {
        let mut matrix = SparseRows::default();
        self.jacobian_into(&mut matrix);
        matrix
    }

    pub fn jacobian_into(&self, matrix: &mut SparseRows) {
        const WIDTH: usize = CAMERA_LEN + 3 + 1;
        let first_point = CAMERA_LEN * self.cameras.len();
        let first_weight = first_point + 3 * self.points.len();
        matrix.clear(3 * self.weights.len(), 31 * self.weights.len());
        for (i, (&weight, &feature)) in self.weights.iter().zip(&self.features).enumerate() {
            let (camera, point) = (i % self.cameras.len(), i % self.points.len());
            let mut block = [0.0; 2 * WIDTH];
            reprojection_error::jacobian_into(
                &self.cameras[camera],
                &self.points[point],
                weight,
                feature,
                &mut block,
            );
            let columns: [u32; WIDTH] = std::array::from_fn(|k| match k {
                ..CAMERA_LEN => CAMERA_LEN * camera + k,
                _ if k + 1 < WIDTH => first_point + 3 * point + k - CAMERA_LEN,
                _ => first_weight + i,
            } as u32);
            for row in block.chunks(WIDTH) {
                matrix.push_row(&columns, row);
            }
        }
        for (i, &weight) in self.weights.iter().enumerate() {
            matrix.push_row(&[(first_weight + i) as u32], &[weight_error::grad(weight)]);
        }
    }
}

assert_fast!(reprojection_error);
#[cfg(feature = "sparse")]
assert_fast!(residuals);
