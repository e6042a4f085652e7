//! Which tensors a value has in a file.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::{vec, vec::Vec};
use autodiff_runtime::{Leaves, MatrixOrder, NumberType, Real, Segment, StoredInteger, Visitor};

use crate::parameters::layout::dotted;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Parameter,
    Buffer,
    /// Integers without a mark, whose name is in the file that is being loaded.
    Unmarked,
    /// Any number of other such integers in a row, without a name. A mesh may have millions.
    Gap,
}

impl Role {
    pub fn is_saved(self) -> bool {
        matches!(self, Self::Parameter | Self::Buffer)
    }
}

/// Whether the file that is being loaded has a name.
pub type IsInFile<'a> = &'a dyn Fn(&str) -> bool;

/// A tensor of a file, without its numbers.
#[derive(Clone, Debug)]
pub struct Record {
    pub name: String,
    pub shape: Vec<usize>,
    pub numbers: NumberType,
    pub role: Role,
    /// Set for another crate's matrix or array, which a walk passes in *strips*: rows or columns.
    pub matrix: Option<MatrixOrder>,
}

impl Record {
    #[inline]
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// The axes that number the strips, and the length of a strip.
    pub fn strips(&self) -> (&[usize], usize) {
        match (self.matrix, &self.shape[..]) {
            (Some(MatrixOrder::ByRows), [outer @ .., len]) => (outer, *len),
            (Some(MatrixOrder::ByColumns), [len, columns @ ..]) if columns != [1] => {
                (columns, *len)
            }
            _ => (&[], self.len()),
        }
    }

    pub fn strip_count(&self) -> usize {
        self.strips().0.iter().product()
    }

    /// Whether a walk passes the numbers in another order than the file's.
    pub fn is_transposed(&self) -> bool {
        self.matrix == Some(MatrixOrder::ByColumns)
    }

    /// Where the number that a walk passes at `position` lies in row-major order.
    #[inline]
    pub fn row_major(&self, position: usize) -> usize {
        match self.is_transposed() {
            true => position % self.shape[0] * self.shape[1] + position / self.shape[0],
            false => position,
        }
    }
}

/// The tensors of `value`, in the order of a walk.
pub fn of(
    value: &(impl Leaves + ?Sized),
    is_in_file: Option<IsInFile<'_>>,
) -> Result<Vec<Record>, String> {
    let lister = Lister::after(value, is_in_file);
    if let Some(fault) = lister.fault {
        return Err(fault);
    }
    check_names(&lister.records)?;
    Ok(lister.records)
}

pub fn check_names(records: &[Record]) -> Result<(), String> {
    let mut names = BTreeSet::from(["__metadata__"]);
    let saved = records.iter().filter(|record| record.role.is_saved());
    match saved
        .map(|record| &*record.name)
        .find(|name| !names.insert(name))
    {
        Some(name) => Err(format!(
            "two things would have the name `{name}`; change one with `rename`"
        )),
        None => Ok(()),
    }
}

/// Those that an optimiser trains.
pub fn of_parameters(value: &(impl Leaves + ?Sized)) -> Vec<Record> {
    let mut lister = Lister {
        wants_only_parameters: true,
        ..Lister::default()
    };
    value.visit_leaves(&mut lister);
    let mut records = lister.records;
    records.retain(|record| record.role == Role::Parameter);
    records
}

#[derive(Default)]
struct Lister<'a> {
    is_in_file: Option<IsInFile<'a>>,
    wants_only_parameters: bool,
    path: Vec<Segment>,
    /// The length of the path to the innermost buffer that the walk is in.
    buffer_depth: Option<usize>,
    is_in_unmarked: bool,
    /// Of the last record.
    strips_to_come: usize,
    records: Vec<Record>,
    fault: Option<String>,
}

impl<'a> Lister<'a> {
    fn after(value: &(impl Leaves + ?Sized), is_in_file: Option<IsInFile<'a>>) -> Self {
        let mut lister = Self {
            is_in_file,
            ..Self::default()
        };
        value.visit_leaves(&mut lister);
        lister
    }

    fn list(&mut self, shape: &[usize], numbers: NumberType, matrix: Option<MatrixOrder>) {
        if self.strips_to_come > 0 {
            self.strips_to_come -= 1;
            return;
        }
        let role = match numbers {
            _ if self.buffer_depth.is_some() => Role::Buffer,
            NumberType::Float(_) if !self.is_in_unmarked => Role::Parameter,
            _ if self.is_in_file.is_some_and(|has| has(&dotted(&self.path))) => Role::Unmarked,
            _ => Role::Gap,
        };
        let record = Record {
            name: if role == Role::Gap {
                String::new()
            } else {
                dotted(&self.path)
            },
            shape: shape.into(),
            numbers,
            role,
            matrix,
        };
        self.strips_to_come = matrix.map_or(0, |_| record.strip_count());
        match (self.records.last_mut(), role) {
            (
                Some(
                    last @ Record {
                        role: Role::Gap, ..
                    },
                ),
                Role::Gap,
            ) => {
                (last.shape, last.matrix) = (vec![last.len() + record.len()], None);
            }
            _ => self.records.push(record),
        }
    }
}

impl Visitor for Lister<'_> {
    fn scalar<F: Real>(&mut self, _: &F) {
        self.tensor::<F>(&[], &[]);
    }

    fn slice<F: Real>(&mut self, values: &[F]) {
        self.tensor(&[values.len()], values);
    }

    fn tensor<F: Real>(&mut self, shape: &[usize], _: &[F]) {
        self.list(shape, NumberType::Float(size_of::<F>()), None);
    }

    fn integer<I: StoredInteger>(&mut self, _: &I) {
        self.list(&[], I::TYPE, None);
    }

    fn integers<I: StoredInteger>(&mut self, values: &[I]) {
        self.list(&[values.len()], I::TYPE, None);
    }

    fn matrix(&mut self, shape: &[usize], order: MatrixOrder, numbers: NumberType) {
        self.list(shape, numbers, Some(order));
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

    fn accepts_bare_parameters(&self) -> bool {
        self.wants_only_parameters
    }

    fn sees_saved_state(&self) -> bool {
        true
    }

    fn buffer(&mut self, segment: Segment, part: &(impl Leaves + ?Sized)) {
        let outer = self.buffer_depth.replace(self.path.len() + 1);
        self.part(segment, part);
        self.buffer_depth = outer;
    }

    fn unmarked(&mut self, segment: Segment, part: &(impl Leaves + ?Sized)) {
        let outer = core::mem::replace(&mut self.is_in_unmarked, true);
        self.part(segment, part);
        self.is_in_unmarked = outer;
    }

    fn opaque(&mut self, type_name: &'static str) {
        // A struct within a buffer may have settings, such as the activation of a frozen network.
        let is_named = |segment: &Segment| matches!(segment, Segment::Field(name) if name.parse::<u8>().is_err());
        if self
            .buffer_depth
            .is_some_and(|depth| !self.path[depth..].iter().any(is_named))
        {
            let name = dotted(&self.path);
            self.fault.get_or_insert(format!(
                "the buffer `{name}` is of type `{type_name}`, but a file holds only floats, `bool`s and integers of up to 64 bits"
            ));
        }
    }
}
