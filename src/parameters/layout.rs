//! Which parameters a value has.

use alloc::string::String;
use alloc::vec::Vec;
use autodiff_runtime::{Leaves, Real, Segment, Visitor};
use core::fmt::Write;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Single,
    Double,
}

impl Precision {
    pub fn of<F: Real>() -> Self {
        if size_of::<F>() == size_of::<f32>() {
            Self::Single
        } else {
            Self::Double
        }
    }
}

/// A parameter without its values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    pub shape: Vec<usize>,
    pub precision: Precision,
}

impl Entry {
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }
}

/// The parameters of `value`, in field order.
pub fn layout(value: &(impl Leaves + ?Sized)) -> Vec<Entry> {
    let mut lister = Lister::default();
    value.visit_leaves(&mut lister);
    lister.entries
}

#[derive(Default)]
struct Lister {
    path: Vec<Segment>,
    entries: Vec<Entry>,
}

/// The name of what lies at `path`.
pub fn dotted(path: &[Segment]) -> String {
    let mut name = String::new();
    for segment in path {
        let dot = if name.is_empty() { "" } else { "." };
        let written = match segment {
            // An optional bias is called `bias`, as in PyTorch.
            Segment::Variant("Some" | "Ok" | "") | Segment::Field("") => continue,
            Segment::Field(label) | Segment::Variant(label) => write!(name, "{dot}{label}"),
            Segment::Index(index) => write!(name, "{dot}{index}"),
        };
        written.expect("a string takes any text");
    }
    name
}

impl Lister {
    fn list<F: Real>(&mut self, shape: &[usize]) {
        self.entries.push(Entry {
            name: dotted(&self.path),
            shape: shape.into(),
            precision: Precision::of::<F>(),
        });
    }
}

impl Visitor for Lister {
    fn scalar<F: Real>(&mut self, _: &F) {
        self.list::<F>(&[]);
    }

    fn slice<F: Real>(&mut self, values: &[F]) {
        self.list::<F>(&[values.len()]);
    }

    fn tensor<F: Real>(&mut self, shape: &[usize], _: &[F]) {
        self.list::<F>(shape);
    }

    fn enter(&mut self, segment: Segment) {
        self.path.push(segment);
    }

    fn leave(&mut self) {
        self.path.pop();
    }

    fn names_as_in_files(&self) -> bool {
        true
    }
}

/// Whether every float of `value` can be changed: none is behind `&` or a shared `Rc`.
pub fn is_writable(value: &mut (impl Leaves + ?Sized)) -> bool {
    struct Writable(bool);
    impl Visitor for Writable {
        fn scalar<F: Real>(&mut self, _: &F) {
            self.0 = false;
        }
        fn scalar_mut<F: Real>(&mut self, _: &mut F) {}
        fn slice_mut<F: Real>(&mut self, _: &mut [F]) {}
    }
    let mut writable = Writable(true);
    value.visit_leaves_mut(&mut writable);
    writable.0
}
