//! An optimiser's state in a safetensors file.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use autodiff_runtime::{NumberType, Real, Visitor};
use std::{fs, path::Path};

use super::state::{AnyBuffers, ParameterState};
use super::{Method, Optimizer};
use crate::parameters::FileError;
use crate::parameters::file::archive::Archive;
use crate::parameters::file::records::{Record, Role, check_names};
use crate::parameters::file::write::write;

/// What a tensor of the file holds.
#[derive(Clone, Copy)]
enum Content {
    Rate,
    Steps,
    Frozen,
    Moment(usize),
}

/// A tensor of the file, and the parameters that it is about: one, or the strips of a matrix.
struct Part {
    content: Content,
    parameters: core::ops::Range<usize>,
}

impl<M: Method> Optimizer<M> {
    /// Writes everything that changes during training to a safetensors file, in one step: the
    /// learning rate, and each parameter's moments, count of steps, and whether it is frozen.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let path = path.as_ref();
        let (records, parts) = self.plan(|_, strips| {
            let progress = |strip: &ParameterState| (strip.steps, strip.is_frozen);
            match strips
                .iter()
                .all(|strip| progress(strip) == progress(&strips[0]))
            {
                true => Progress::Common,
                false => Progress::Listed,
            }
        });
        FileError::during("save", path, || {
            check_names(&records)?;
            write(path, &records, |writer| {
                for (record, part) in records.iter().zip(&parts) {
                    self.show(record, part, writer);
                }
            })
        })
    }

    fn show(&self, record: &Record, part: &Part, visitor: &mut impl Visitor) {
        let strips = self.state.parameters[part.parameters.clone()].iter();
        match part.content {
            Content::Rate => visitor.scalar(&self.rate()),
            Content::Steps => {
                (strips.take(record.len())).for_each(|strip| visitor.scalar(&(strip.steps as f64)))
            }
            Content::Frozen => (strips.take(record.len()))
                .for_each(|strip| visitor.scalar(&f64::from(strip.is_frozen))),
            Content::Moment(index) => strips.for_each(|strip| match &strip.buffers {
                AnyBuffers::Single(buffers) => visitor.slice(&buffers.moments[index]),
                AnyBuffers::Double(buffers) => visitor.slice(&buffers.moments[index]),
            }),
        }
    }

    /// Restores what [`save`](Self::save) wrote. Training resumes exactly if this optimiser was made
    /// with the same settings. A value out of range, such as a negative rate, is an error. After an
    /// error, the optimiser is as it was.
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let path = path.as_ref();
        FileError::during("load", path, || {
            let bytes = fs::read(path)?;
            let archive = Archive::parse(&bytes)?;
            let (records, parts) = self.plan(|tensor, strips| {
                let has = |name: &str| archive.shape_of(&format!("step/{name}"));
                match has(&tensor.name) {
                    Some([_, ..]) => Progress::Listed,
                    None if has(&strips[0].entry.name).is_some() => Progress::Apart,
                    _ => Progress::Common,
                }
            });
            let (sources, report) = archive.pair(&records);
            report.require_complete()?;
            let all = || records.iter().zip(sources.iter().flatten()).zip(&parts);
            for ((record, source), part) in all() {
                source.check(record)?;
                Self::check_range(&record.name, part.content, source.floats(record))?;
            }
            for ((record, source), part) in all() {
                self.restore(part, source.floats(record));
            }
            Ok(())
        })
    }

    fn check_range(
        name: &str,
        content: Content,
        mut floats: impl Iterator<Item = f64>,
    ) -> Result<(), String> {
        const MOST_STEPS: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
        let (rule, is_valid): (_, fn(f64) -> bool) = match content {
            Content::Rate => ("zero or more", |rate| rate >= 0.0),
            Content::Steps => ("a count", |steps| {
                (0.0..=MOST_STEPS).contains(&steps) && steps.fract() == 0.0
            }),
            Content::Frozen => ("0 or 1", |flag| flag == 0.0 || flag == 1.0),
            // A run that diverged has NaNs here, and its file is still its state.
            Content::Moment(index) if M::MOMENTS[index] == "exp_avg_sq" => {
                ("zero or more", |square| square >= 0.0 || square.is_nan())
            }
            Content::Moment(_) => return Ok(()),
        };
        match floats.find(|&float| !is_valid(float)) {
            Some(float) => Err(format!("`{name}` must be {rule}, but is {float}")),
            None => Ok(()),
        }
    }

    fn restore(&mut self, part: &Part, mut floats: impl Iterator<Item = f64>) {
        fn fill<F: Real>(moment: &mut [F], floats: impl Iterator<Item = f64>) {
            (moment.iter_mut().zip(floats)).for_each(|(own, float)| *own = F::real_from_f64(float));
        }

        let strips = self.state.parameters[part.parameters.clone()].iter_mut();
        // One number may stand for all strips.
        let mut last = 0.0;
        let mut next_or_last = || {
            last = floats.next().unwrap_or(last);
            last
        };
        match part.content {
            Content::Rate => self.method.set_rate(next_or_last()),
            Content::Steps => strips.for_each(|strip| strip.steps = next_or_last() as u64),
            Content::Frozen => strips.for_each(|strip| strip.is_frozen = next_or_last() != 0.0),
            Content::Moment(index) => strips.for_each(|strip| match &mut strip.buffers {
                AnyBuffers::Single(buffers) => fill(&mut buffers.moments[index], &mut floats),
                AnyBuffers::Double(buffers) => fill(&mut buffers.moments[index], &mut floats),
            }),
        }
    }

    /// The tensors of the file, and what each holds.
    fn plan(
        &self,
        progress_of: impl Fn(&Record, &[ParameterState]) -> Progress,
    ) -> (Vec<Record>, Vec<Part>) {
        let doubles = |name: String, shape: &[usize]| Record {
            name,
            shape: shape.into(),
            numbers: NumberType::Float(size_of::<f64>()),
            role: Role::Parameter,
            matrix: None,
        };
        let part = |content, parameters| Part {
            content,
            parameters,
        };
        let mut plan = vec![(doubles("rate".into(), &[]), part(Content::Rate, 0..0))];
        let mut end = 0;
        for tensor in self
            .tensors
            .iter()
            .filter(|tensor| tensor.strip_count() > 0)
        {
            let strips = end..end + tensor.strip_count();
            end = strips.end;
            let mut add_progress =
                |name: &str, shape: &[usize], strips: core::ops::Range<usize>| {
                    for (prefix, content) in [("step", Content::Steps), ("frozen", Content::Frozen)]
                    {
                        plan.push((
                            doubles(format!("{prefix}/{name}"), shape),
                            part(content, strips.clone()),
                        ));
                    }
                };
            match progress_of(tensor, &self.state.parameters[strips.clone()]) {
                Progress::Common => add_progress(&tensor.name, &[], strips.clone()),
                Progress::Listed => add_progress(&tensor.name, tensor.strips().0, strips.clone()),
                Progress::Apart => strips.clone().for_each(|strip| {
                    add_progress(
                        &self.state.parameters[strip].entry.name,
                        &[],
                        strip..strip + 1,
                    )
                }),
            }
            for (index, moment) in M::MOMENTS.iter().enumerate() {
                let name = format!("{moment}/{}", tensor.name);
                plan.push((
                    Record {
                        name,
                        ..tensor.clone()
                    },
                    part(Content::Moment(index), strips.clone()),
                ));
            }
        }
        plan.into_iter().unzip()
    }
}

/// How a file has the steps of a matrix's strips, and whether they are frozen. They can be frozen one by one.
enum Progress {
    /// One number for all.
    Common,
    /// One tensor, with a number for each.
    Listed,
    /// A tensor for each, as in version 1.
    Apart,
}
