//! Gradients as users hold them: their shapes, descent steps, and matrices.

use autodiff_runtime::{
    Differentiable, Matrix, NoGradient, check_shape, leaf_names, zero_gradient,
};
use std::collections::VecDeque;

#[test]
fn a_step_changes_every_float_and_nothing_else() {
    let mut value = (vec![1.0_f64, 2.0], Some(Box::new(3.0_f32)), 7_u8);
    assert_eq!(
        zero_gradient(&value),
        (vec![0.0, 0.0], Some(Box::new(0.0)), NoGradient)
    );
    value.add_scaled(&(vec![2.0, 4.0], Some(Box::new(2.0)), NoGradient), -0.5);
    assert_eq!(value, (vec![0.0, 0.0], Some(Box::new(2.0)), 7));
}

#[test]
#[should_panic(expected = "length 1 for a value of length 2")]
fn a_step_of_the_wrong_length_panics() {
    vec![1.0, 2.0].add_scaled(&vec![1.0], 1.0);
}

#[test]
fn floats_are_named_in_field_order() {
    assert_eq!(
        leaf_names("w", &([1.0, 2.0], 3, Some(4.0))),
        ["w.0[0]", "w.0[1]", "w.2.Some"]
    );
}

#[test]
fn a_value_has_the_shape_of_its_gradient() {
    let value = (VecDeque::from([1.0, 2.0]), vec![vec![1.0], vec![]], [1, 2]);
    check_shape("tangent", "w", &value, &zero_gradient(&value));
}

#[test]
#[should_panic(expected = "the tangent of `w` has shape [2], but `w` has shape [3]")]
fn a_short_tangent_panics() {
    check_shape("tangent", "w", &[1.0; 3][..], &[1.0; 2][..]);
}

#[test]
#[should_panic(expected = "has shape {[0]: [2], [1]: [1]}, but `w` has shape {[0]: [1], [1]: [2]}")]
fn a_tangent_with_as_many_floats_in_other_rows_panics() {
    check_shape(
        "tangent",
        "w",
        &[vec![1.0], vec![1.0; 2]],
        &[vec![1.0; 2], vec![1.0]],
    );
}

#[test]
fn a_matrix_is_row_major() {
    let matrix = Matrix::from_vec(2, 3, vec![0, 1, 2, 3, 4, 5]);
    assert_eq!((matrix.shape(), matrix[(1, 0)]), ((2, 3), 3));
}

#[test]
#[should_panic(expected = "(0, 3) is outside a matrix of shape (2, 3)")]
fn a_column_does_not_wrap_into_the_next_row() {
    let _ = Matrix::from_vec(2, 3, vec![0; 6])[(0, 3)];
}
