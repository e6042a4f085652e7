//! ba: the sparse Jacobian of bundle adjustment residuals, one `jacobian` per observation.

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
pub struct SparseRows {
    pub starts: Vec<u32>,
    pub columns: Vec<u32>,
    pub values: Vec<f64>,
}

impl SparseRows {
    fn with_capacity(rows: usize, entries: usize) -> Self {
        let mut starts = Vec::with_capacity(rows + 1);
        starts.push(0);
        Self {
            starts,
            columns: Vec::with_capacity(entries),
            values: Vec::with_capacity(entries),
        }
    }

    fn push_row(&mut self, columns: impl IntoIterator<Item = usize>, values: &[f64]) {
        self.columns
            .extend(columns.into_iter().map(|column| column as u32));
        self.values.extend(values);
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
        let first_point = CAMERA_LEN * self.cameras.len();
        let first_weight = first_point + 3 * self.points.len();
        let mut matrix = SparseRows::with_capacity(3 * self.weights.len(), 31 * self.weights.len());
        for (i, (&weight, &feature)) in self.weights.iter().zip(&self.features).enumerate() {
            let (camera, point) = (i % self.cameras.len(), i % self.points.len());
            let block = reprojection_error::jacobian(
                &self.cameras[camera],
                &self.points[point],
                weight,
                feature,
            );
            for row in block.as_slice().chunks(block.shape().1) {
                let columns = (CAMERA_LEN * camera..CAMERA_LEN * (camera + 1))
                    .chain(first_point + 3 * point..first_point + 3 * (point + 1))
                    .chain([first_weight + i]);
                matrix.push_row(columns, row);
            }
        }
        for (i, &weight) in self.weights.iter().enumerate() {
            matrix.push_row([first_weight + i], &[weight_error::grad(weight)]);
        }
        matrix
    }
}

assert_fast!(reprojection_error);
#[cfg(feature = "sparse")]
assert_fast!(residuals);
