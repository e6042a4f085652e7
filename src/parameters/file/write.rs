//! Passing the numbers of a walk to the disk, without a copy of them all.

use alloc::string::{String, ToString};
use alloc::{format, vec, vec::Vec};
use autodiff_runtime::{Leaves, Real, Segment, StoredInteger, Visitor};
use core::{cmp::Reverse, ops::Range, slice};
use safetensors::tensor::{Metadata, TensorInfo};
use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::Path;

use super::encoding::{self, VERSION, VERSION_KEY};
use super::records::Record;
use super::{Cause, replace::replace};
use crate::parameters::cursor::Cursor;

/// No reader of safetensors accepts more.
const LONGEST_HEADER: usize = 100_000_000;

/// Saves `records`, whose numbers `walk` shows in their order.
pub fn write(
    path: &Path,
    records: &[Record],
    walk: impl FnOnce(&mut Writer<'_>),
) -> Result<(), Cause> {
    let (header, offsets) = header(records)?;
    Ok(replace(path, |file| {
        let mut output = BufWriter::with_capacity(1 << 16, file);
        output.write_all(&header)?;
        let mut writer = Writer {
            records,
            starts: offsets.iter().map(|offset| header.len() + offset).collect(),
            cursor: Cursor::default(),
            output,
            position: header.len(),
            transposed: Vec::new(),
            outcome: Ok(()),
        };
        walk(&mut writer);
        writer.outcome.and(writer.output.flush())
    })?)
}

/// The bytes before the numbers, and where each record starts after them.
fn header(records: &[Record]) -> Result<(Vec<u8>, Vec<usize>), String> {
    let mut saved: Vec<(usize, &Record)> = records.iter().enumerate().collect();
    saved.retain(|(_, record)| record.role.is_saved());
    // With the widest numbers first, every tensor is aligned.
    saved.sort_by_key(|(_, record)| Reverse(encoding::size(record.numbers)));
    let (mut offsets, mut tensors, mut end) = (vec![0; records.len()], Vec::new(), 0);
    for &(index, record) in &saved {
        offsets[index] = end;
        end += record.len() * encoding::size(record.numbers);
        let info = TensorInfo {
            dtype: encoding::dtype(record.numbers),
            shape: record.shape.clone(),
            data_offsets: (offsets[index], end),
        };
        tensors.push((record.name.clone(), info));
    }

    let version = [(VERSION_KEY.into(), VERSION.into())].into_iter().collect();
    let metadata = Metadata::new(Some(version), tensors).map_err(|error| error.to_string())?;
    let mut text = serde_json::to_vec(&metadata).map_err(|error| error.to_string())?;
    text.resize(text.len().next_multiple_of(8), b' ');
    if text.len() > LONGEST_HEADER {
        return Err(format!(
            "{} tensors are more than a safetensors file can name; keep the rows of a table in one `Tensor` or array",
            saved.len()
        ));
    }
    Ok((
        [&(text.len() as u64).to_le_bytes(), &text[..]].concat(),
        offsets,
    ))
}

pub struct Writer<'a> {
    records: &'a [Record],
    /// The position of each record in the file.
    starts: Vec<usize>,
    cursor: Cursor,
    output: BufWriter<&'a File>,
    position: usize,
    /// The bytes of a matrix that comes by columns, until the last has come.
    transposed: Vec<u8>,
    outcome: io::Result<()>,
}

impl Writer<'_> {
    fn pass<T>(&mut self, values: &[T], bits: impl Fn(&T) -> u64) {
        let (records, mut rest) = (self.records, 0..values.len());
        while let Some(run) = self
            .cursor
            .next_run(&mut rest, |index| records[index].len())
        {
            if self.outcome.is_ok() && records[run.tensor].role.is_saved() {
                self.outcome = self.put(run.tensor, run.in_tensor, &values[run.in_slice], &bits);
            }
        }
    }

    fn put<T>(
        &mut self,
        index: usize,
        span: Range<usize>,
        values: &[T],
        bits: impl Fn(&T) -> u64,
    ) -> io::Result<()> {
        let (record, size) = (&self.records[index], size_of::<T>());
        // A seek empties the buffer.
        if span.start == 0 && self.position != self.starts[index] {
            self.output
                .seek(SeekFrom::Start(self.starts[index] as u64))?;
        }
        self.position = self.starts[index] + record.len() * size;
        if !record.is_transposed() {
            return (values.iter())
                .try_for_each(|value| self.output.write_all(&bits(value).to_le_bytes()[..size]));
        }
        self.transposed.resize(record.len() * size, 0);
        for (position, value) in span.clone().zip(values) {
            self.transposed[record.row_major(position) * size..][..size]
                .copy_from_slice(&bits(value).to_le_bytes()[..size]);
        }
        match span.end == record.len() {
            true => self
                .output
                .write_all(&core::mem::take(&mut self.transposed)),
            false => Ok(()),
        }
    }
}

impl Visitor for Writer<'_> {
    fn scalar<F: Real>(&mut self, value: &F) {
        self.slice(slice::from_ref(value));
    }

    fn slice<F: Real>(&mut self, values: &[F]) {
        self.pass(values, |value| {
            encoding::float_bits(value.real_to_f64(), size_of::<F>())
        });
    }

    fn integer<I: StoredInteger>(&mut self, value: &I) {
        self.integers(slice::from_ref(value));
    }

    fn integers<I: StoredInteger>(&mut self, values: &[I]) {
        self.pass(values, |value| value.widen() as u64);
    }

    fn sees_saved_state(&self) -> bool {
        true
    }

    fn buffer(&mut self, _: Segment, part: &(impl Leaves + ?Sized)) {
        part.visit_leaves(self);
    }

    fn unmarked(&mut self, _: Segment, part: &(impl Leaves + ?Sized)) {
        part.visit_leaves(self);
    }
}
