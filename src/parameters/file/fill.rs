//! Passing the numbers of a file into a value: all of them, or none.

use alloc::format;
use alloc::string::String;
use autodiff_runtime::{Leaves, NumberType, Real, Segment, StoredInteger, Visitor};
use core::slice;
use safetensors::Dtype;

use super::archive::{Bytes, Source};
use super::encoding;
use super::records::{Record, Role};
use crate::parameters::cursor::Cursor;

impl Source<'_> {
    /// The bytes of the number that a walk passes at `position`.
    #[inline]
    fn number(&self, record: &Record, position: usize) -> &[u8] {
        let size = self.dtype.bitsize() / 8;
        let (bytes, index) = match &self.bytes {
            Bytes::RowMajor(bytes) => (*bytes, record.row_major(position)),
            Bytes::Strips(strips) => {
                let len = strips[0].len() / size;
                (strips[position / len], position % len)
            }
        };
        &bytes[index * size..][..size]
    }

    /// In the order of a walk, after [`check`](Self::check).
    pub fn floats(&self, record: &Record) -> impl Iterator<Item = f64> {
        (0..record.len()).map(|position| encoding::float(self.dtype, self.number(record, position)))
    }

    /// Whether `record` can take the numbers without loss.
    pub fn check(&self, record: &Record) -> Result<(), String> {
        use NumberType::Float;
        let (name, found, own) = (&record.name, self.dtype, encoding::dtype(record.numbers));
        let mismatch = || {
            Err(format!(
                "`{name}` has type {found} in the file, but {own} here"
            ))
        };
        match (encoding::number_type(found), record.numbers) {
            (Some(Float(stored)), Float(size)) if stored <= size => Ok(()),
            (None | Some(Float(_)), _) => mismatch(),
            // Integers in place of weights are quantised, and mean nothing without their scale.
            (_, Float(_)) if record.role != Role::Buffer => mismatch(),
            _ => {
                let range = encoding::exact_integers(record.numbers);
                let mut integers = (0..record.len())
                    .map(|position| encoding::integer(found, self.number(record, position)));
                match integers.find(|integer| !range.contains(integer)) {
                    Some(integer) => Err(format!(
                        "`{name}` has the value {integer} in the file, which does not fit {own}"
                    )),
                    None => Ok(()),
                }
            }
        }
    }
}

pub struct Filler<'a> {
    records: &'a [Record],
    sources: &'a [Option<Source<'a>>],
    cursor: Cursor,
    is_rehearsal: bool,
    /// A record that has a source, but cannot be changed.
    read_only: Option<usize>,
}

impl<'a> Filler<'a> {
    /// Gives `walk`, which passes the numbers of `records`, those of the sources.
    pub fn run(
        records: &'a [Record],
        sources: &'a [Option<Source<'a>>],
        mut walk: impl FnMut(&mut Self),
    ) -> Result<(), String> {
        for (record, source) in records.iter().zip(sources) {
            source.iter().try_for_each(|source| source.check(record))?;
        }
        for is_rehearsal in [true, false] {
            let mut filler = Self {
                records,
                sources,
                cursor: Cursor::default(),
                is_rehearsal,
                read_only: None,
            };
            walk(&mut filler);
            if let Some(index) = filler.read_only {
                return Err(format!(
                    "`{}` is shared or borrowed in the model",
                    records[index].name
                ));
            }
        }
        Ok(())
    }

    fn fill<T>(&mut self, values: &mut [T], decode: impl Fn(Dtype, &[u8]) -> T) {
        let (records, mut rest) = (self.records, 0..values.len());
        while let Some(run) = self
            .cursor
            .next_run(&mut rest, |index| records[index].len())
        {
            if let (Some(source), false) = (&self.sources[run.tensor], self.is_rehearsal) {
                for (value, position) in values[run.in_slice].iter_mut().zip(run.in_tensor) {
                    *value = decode(source.dtype, source.number(&records[run.tensor], position));
                }
            }
        }
    }

    fn pass_read_only(&mut self, len: usize) {
        let (records, mut rest) = (self.records, 0..len);
        while let Some(run) = self
            .cursor
            .next_run(&mut rest, |index| records[index].len())
        {
            if self.sources[run.tensor].is_some() {
                self.read_only.get_or_insert(run.tensor);
            }
        }
    }
}

impl Visitor for Filler<'_> {
    fn scalar<F: Real>(&mut self, _: &F) {
        self.pass_read_only(1);
    }

    fn slice<F: Real>(&mut self, values: &[F]) {
        self.pass_read_only(values.len());
    }

    fn integer<I: StoredInteger>(&mut self, _: &I) {
        self.pass_read_only(1);
    }

    fn integers<I: StoredInteger>(&mut self, values: &[I]) {
        self.pass_read_only(values.len());
    }

    fn scalar_mut<F: Real>(&mut self, value: &mut F) {
        self.slice_mut(slice::from_mut(value));
    }

    fn slice_mut<F: Real>(&mut self, values: &mut [F]) {
        self.fill(values, |dtype, bytes| {
            F::real_from_f64(encoding::float(dtype, bytes))
        });
    }

    fn integer_mut<I: StoredInteger>(&mut self, value: &mut I) {
        self.integers_mut(slice::from_mut(value));
    }

    fn integers_mut<I: StoredInteger>(&mut self, values: &mut [I]) {
        self.fill(values, |dtype, bytes| {
            I::narrow(encoding::integer(dtype, bytes))
        });
    }

    fn sees_saved_state(&self) -> bool {
        true
    }

    fn buffer(&mut self, _: Segment, part: &(impl Leaves + ?Sized)) {
        part.visit_leaves(self);
    }

    fn buffer_mut(&mut self, _: Segment, part: &mut (impl Leaves + ?Sized)) {
        part.visit_leaves_mut(self);
    }

    fn unmarked(&mut self, _: Segment, part: &(impl Leaves + ?Sized)) {
        part.visit_leaves(self);
    }

    fn unmarked_mut(&mut self, _: Segment, part: &mut (impl Leaves + ?Sized)) {
        part.visit_leaves_mut(self);
    }
}
