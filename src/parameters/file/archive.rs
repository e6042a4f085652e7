//! Finding a value's tensors in the bytes of a file.

use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::{format, vec, vec::Vec};
use safetensors::tensor::{Metadata, TensorInfo};
use safetensors::{Dtype, SafeTensors};

use super::encoding::{self, VERSION, VERSION_KEY};
use super::records::{Record, Role};
use super::{LoadReport, lookalikes};

pub struct Archive<'a> {
    header: Metadata,
    data: &'a [u8],
    /// Whether it may be of version 1.
    may_have_strips: bool,
}

/// The numbers of one record.
pub struct Source<'a> {
    pub dtype: Dtype,
    pub bytes: Bytes<'a>,
}

pub enum Bytes<'a> {
    RowMajor(&'a [u8]),
    Strips(Vec<&'a [u8]>),
}

enum Misfit {
    Missing(String),
    OtherShape(String, [Vec<usize>; 2]),
}

impl<'a> Archive<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, String> {
        let (_, header) =
            SafeTensors::read_metadata(bytes).map_err(|error| match lookalikes::name(bytes) {
                Some(name) => format!("it is not a safetensors file, but {name}"),
                None => format!("it is truncated, or not a safetensors file ({error})"),
            })?;
        let version = header
            .metadata()
            .as_ref()
            .and_then(|all| all.get(VERSION_KEY));
        let may_have_strips = match version.map(String::as_str) {
            None | Some("1") => true,
            Some(VERSION) => false,
            Some(other) => {
                return Err(format!(
                    "it has format version {other}, and this release of `differentiate` reads up to {VERSION}"
                ));
            }
        };
        let data = &bytes[bytes.len() - header.data_len()..];
        Ok(Self {
            header,
            data,
            may_have_strips,
        })
    }

    pub fn shape_of(&self, name: &str) -> Option<&[usize]> {
        self.header.info(name).map(|info| &info.shape[..])
    }

    /// A source for each record that the file has in the same shape, and a report of the rest.
    pub fn pair(&self, records: &[Record]) -> (Vec<Option<Source<'a>>>, LoadReport) {
        let mut unclaimed: BTreeSet<String> = self.header.offset_keys().into_iter().collect();
        let (mut sources, mut missing, mut misshapen) = (Vec::new(), Vec::new(), Vec::new());
        let saved = records.iter().filter(|record| record.role.is_saved());
        let saved: BTreeSet<&str> = saved.map(|record| &*record.name).collect();
        for record in records {
            let is_taken = record.role == Role::Unmarked && saved.contains(&*record.name);
            let found =
                (record.role != Role::Gap && !is_taken).then(|| self.find(record, &mut unclaimed));
            sources.push(found.transpose().unwrap_or_else(|misfit| {
                match misfit {
                    Misfit::Missing(name) => missing.push(name),
                    Misfit::OtherShape(name, shapes) => misshapen.push((name, shapes)),
                }
                None
            }));
        }
        missing.sort();
        misshapen.sort();
        let (other_shape, shapes) = misshapen.into_iter().unzip();
        let surplus = unclaimed.into_iter().collect();
        (
            sources,
            LoadReport {
                missing,
                surplus,
                other_shape,
                shapes,
            },
        )
    }

    fn find(
        &self,
        record: &Record,
        unclaimed: &mut BTreeSet<String>,
    ) -> Result<Source<'a>, Misfit> {
        let (name, (outer, strip_len)) = (&record.name, record.strips());
        let may_be_strips = self.may_have_strips && record.matrix.is_some();
        let Some(info) = self.header.info(name) else {
            return match may_be_strips && !outer.is_empty() {
                true => self.find_strips(record, unclaimed),
                false => Err(Misfit::Missing(name.clone())),
            };
        };
        unclaimed.remove(name);
        let is_only_strip = may_be_strips && outer.is_empty() && info.shape == [strip_len];
        if info.shape != record.shape && !is_only_strip {
            return Err(Misfit::OtherShape(
                name.clone(),
                [info.shape.clone(), record.shape.clone()],
            ));
        }
        Ok(Source {
            dtype: info.dtype,
            bytes: Bytes::RowMajor(self.bytes(info)),
        })
    }

    fn find_strips(
        &self,
        record: &Record,
        unclaimed: &mut BTreeSet<String>,
    ) -> Result<Source<'a>, Misfit> {
        let (name, (outer, strip_len)) = (&record.name, record.strips());
        let Some(first) = self.header.info(&strip_name(name, &vec![0; outer.len()])) else {
            let dtype = encoding::dtype(record.numbers);
            return match record.strip_count() {
                0 => Ok(Source {
                    dtype,
                    bytes: Bytes::Strips(Vec::new()),
                }),
                _ => Err(Misfit::Missing(name.clone())),
            };
        };
        let count_along = |axis: usize| {
            let mut index = vec![0; outer.len()];
            while self.header.info(&strip_name(name, &index)).is_some() {
                index[axis] += 1;
            }
            index[axis]
        };
        let counts: Vec<usize> = (0..outer.len()).map(count_along).collect();

        let mut strips = Vec::new();
        let mut index = vec![0; outer.len()];
        loop {
            let strip = strip_name(name, &index);
            match self.header.info(&strip) {
                Some(info) if (info.dtype, &info.shape) == (first.dtype, &first.shape) => {
                    unclaimed.remove(&strip);
                    strips.push(self.bytes(info));
                }
                _ => return Err(Misfit::Missing(strip)),
            }
            let Some(axis) = (0..index.len()).rfind(|&axis| index[axis] + 1 < counts[axis]) else {
                break;
            };
            index[axis] += 1;
            index[axis + 1..].fill(0);
        }
        if counts != outer || first.shape != [strip_len] {
            let stored = match record.is_transposed() {
                true => [&first.shape[..], &counts].concat(),
                false => [&counts, &first.shape[..]].concat(),
            };
            return Err(Misfit::OtherShape(
                name.clone(),
                [stored, record.shape.clone()],
            ));
        }
        Ok(Source {
            dtype: first.dtype,
            bytes: Bytes::Strips(strips),
        })
    }

    fn bytes(&self, info: &TensorInfo) -> &'a [u8] {
        &self.data[info.data_offsets.0..info.data_offsets.1]
    }
}

fn strip_name(name: &str, index: &[usize]) -> String {
    // The name of a bare matrix is empty, and follows a slash in an optimiser's file.
    let dot = if name.is_empty() || name.ends_with('/') {
        ""
    } else {
        "."
    };
    let index: Vec<String> = index.iter().map(|position| format!("{position}")).collect();
    format!("{name}{dot}{}", index.join("."))
}
