//! Walking over the floats of a value or a gradient, in field order.

use crate::protocol::{MatrixOrder, NumberType, Real, StoredInteger};
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

/// One step from a value to a part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Segment {
    Field(&'static str),
    Variant(&'static str),
    Index(usize),
}

impl fmt::Display for Segment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(name) | Self::Variant(name) => write!(f, ".{name}"),
            Self::Index(index) => write!(f, "[{index}]"),
        }
    }
}

/// A value or a gradient. Both reach their floats by the same paths, through [`Visitor::part`].
// A `Differentiable` bound brings the methods within users' reach, so each is hidden.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not `Differentiable`",
    note = "a model, and a field with `#[differentiable(buffer)]`, is made of numbers, tensors, their sequences, and types with `#[derive(Differentiable)]`"
)]
pub trait Leaves {
    /// Set for the types of which an array is one tensor in a file.
    #[doc(hidden)]
    const LEAF_TYPE: Option<NumberType> = None;

    #[doc(hidden)]
    fn visit_leaves(&self, visitor: &mut impl Visitor);
    /// Floats that cannot be changed (behind `&`, or a shared `Rc`) go to the visitor's read-only methods.
    #[doc(hidden)]
    fn visit_leaves_mut(&mut self, visitor: &mut impl Visitor);

    #[doc(hidden)]
    #[inline]
    fn visit_slice_leaves(items: &[Self], visitor: &mut impl Visitor)
    where
        Self: Sized,
    {
        for (index, item) in items.iter().enumerate() {
            if visitor.is_done() {
                break;
            }
            visitor.part(Segment::Index(index), item);
        }
    }

    #[doc(hidden)]
    #[inline]
    fn visit_slice_leaves_mut(items: &mut [Self], visitor: &mut impl Visitor)
    where
        Self: Sized,
    {
        for (index, item) in items.iter_mut().enumerate() {
            visitor.part_mut(Segment::Index(index), item);
        }
    }
}

/// Is shown floats. Only `scalar` is required.
pub trait Visitor: Sized {
    /// Whether the entries of another crate's matrix come with one index, as in its shadow.
    const FLATTENS_MATRICES: bool = false;

    fn scalar<F: Real>(&mut self, value: &F);

    #[inline]
    fn scalar_mut<F: Real>(&mut self, value: &mut F) {
        self.scalar(value);
    }

    #[inline]
    fn slice<F: Real>(&mut self, values: &[F]) {
        for (index, value) in values.iter().enumerate() {
            self.enter(Segment::Index(index));
            self.scalar(value);
            self.leave();
        }
    }

    #[inline]
    fn slice_mut<F: Real>(&mut self, values: &mut [F]) {
        for (index, value) in values.iter_mut().enumerate() {
            self.enter(Segment::Index(index));
            self.scalar_mut(value);
            self.leave();
        }
    }

    /// The elements of a tensor, in row-major order. To be changed, they go to `slice_mut`.
    #[inline]
    fn tensor<F: Real>(&mut self, _shape: &[usize], values: &[F]) {
        self.slice(values);
    }

    /// Whether the rest of a sequence may be left out.
    #[inline]
    fn is_done(&self) -> bool {
        false
    }

    /// Is told of each value whose type was not seen to derive `Clone`.
    #[inline]
    fn may_clone_by_hand(&mut self) {}

    #[inline]
    fn enter(&mut self, _segment: Segment) {}
    #[inline]
    fn leave(&mut self) {}

    #[inline]
    fn part(&mut self, segment: Segment, part: &(impl Leaves + ?Sized)) {
        self.enter(segment);
        part.visit_leaves(self);
        self.leave();
    }

    #[inline]
    fn part_mut(&mut self, segment: Segment, part: &mut (impl Leaves + ?Sized)) {
        self.enter(segment);
        part.visit_leaves_mut(self);
        self.leave();
    }

    // The rest matters only to files, and to the names in them.

    /// Whether segments follow `#[differentiable(rename = "..")]`.
    #[inline]
    fn names_as_in_files(&self) -> bool {
        false
    }

    /// Whether a part that cannot show what it saves, as a trait object cannot, may show only its parameters.
    #[doc(hidden)]
    #[inline]
    fn accepts_bare_parameters(&self) -> bool {
        !self.sees_saved_state()
    }

    /// Whether to enter values that have no gradient.
    #[inline]
    fn sees_saved_state(&self) -> bool {
        false
    }

    /// A field with `#[differentiable(buffer)]`.
    #[inline]
    fn buffer(&mut self, _segment: Segment, _part: &(impl Leaves + ?Sized)) {}
    #[inline]
    fn buffer_mut(&mut self, _segment: Segment, _part: &mut (impl Leaves + ?Sized)) {}

    /// A field without floats and without a mark.
    #[inline]
    fn unmarked(&mut self, _segment: Segment, _part: &(impl Leaves + ?Sized)) {}
    #[inline]
    fn unmarked_mut(&mut self, _segment: Segment, _part: &mut (impl Leaves + ?Sized)) {}

    #[inline]
    fn integer<I: StoredInteger>(&mut self, _value: &I) {}
    #[inline]
    fn integer_mut<I: StoredInteger>(&mut self, _value: &mut I) {}

    /// By default it takes the same paths as the gradient, which has a part for each integer.
    #[inline]
    fn integers<I: StoredInteger>(&mut self, values: &[I]) {
        for index in 0..values.len() {
            if self.is_done() {
                break;
            }
            self.enter(Segment::Index(index));
            self.leave();
        }
    }

    #[inline]
    fn integers_mut<I: StoredInteger>(&mut self, values: &mut [I]) {
        self.integers(values);
    }

    /// A value that holds something other than numbers, such as text.
    #[inline]
    fn opaque(&mut self, _type_name: &'static str) {}

    /// Announces that the next slices are the rows or the columns of one matrix or array.
    /// Only `visit_leaves` does.
    #[inline]
    fn matrix(&mut self, _shape: &[usize], _order: MatrixOrder, _numbers: NumberType) {}
}

/// Calls the closure with each float.
#[inline]
pub fn for_each_leaf(value: &(impl Leaves + ?Sized), each: impl FnMut(f64)) {
    struct Each<G>(G);
    impl<G: FnMut(f64)> Visitor for Each<G> {
        #[inline]
        fn scalar<F: Real>(&mut self, value: &F) {
            self.0(value.real_to_f64());
        }
    }
    value.visit_leaves(&mut Each(each));
}

#[inline]
pub fn leaf_count(value: &(impl Leaves + ?Sized)) -> usize {
    let mut count = 0;
    for_each_leaf(value, |_| count += 1);
    count
}

/// The path of each float, such as `model.layers[0].bias[2]` for the root `model`.
pub fn leaf_names(root: &str, value: &(impl Leaves + ?Sized)) -> Vec<String> {
    struct Names<'a> {
        root: &'a str,
        path: Vec<Segment>,
        names: Vec<String>,
    }
    impl Visitor for Names<'_> {
        fn scalar<F: Real>(&mut self, _: &F) {
            let mut name = String::from(self.root);
            name.extend(self.path.iter().map(Segment::to_string));
            self.names.push(name);
        }
        fn tensor<F: Real>(&mut self, shape: &[usize], values: &[F]) {
            let Some((&rows, row_shape)) = shape.split_first() else {
                return self.scalar(&values[0]);
            };
            for (index, row) in values
                .chunks((values.len() / rows.max(1)).max(1))
                .enumerate()
            {
                self.enter(Segment::Index(index));
                self.tensor(row_shape, row);
                self.leave();
            }
        }
        fn enter(&mut self, segment: Segment) {
            self.path.push(segment);
        }
        fn leave(&mut self) {
            self.path.pop();
        }
    }
    let mut visitor = Names {
        root,
        path: Vec::new(),
        names: Vec::new(),
    };
    value.visit_leaves(&mut visitor);
    visitor.names
}
