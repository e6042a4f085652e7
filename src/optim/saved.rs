//! An optimiser's state in a safetensors file.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use autodiff_runtime::Real;
use std::path::Path;

use super::state::AnyBuffers;
use super::{Method, Optimizer};
use crate::parameters::file::{self, FileError};
use crate::parameters::layout::{Entry, Precision};

impl<M: Method> Optimizer<M> {
    /// Writes everything that changes during training to a safetensors file, in one step: the
    /// learning rate, and each parameter's moments, count of steps, and whether it is frozen.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let mut floats = vec![self.rate()];
        for parameter in &self.state.parameters {
            floats.extend([parameter.steps as f64, f64::from(parameter.is_frozen)]);
            match &parameter.buffers {
                AnyBuffers::Single(buffers) => floats.extend(
                    buffers
                        .moments
                        .iter()
                        .flatten()
                        .map(|&float| f64::from(float)),
                ),
                AnyBuffers::Double(buffers) => floats.extend(buffers.moments.iter().flatten()),
            }
        }
        file::write(path.as_ref(), &self.entries(), &floats)
    }

    /// Restores what [`save`](Self::save) wrote. Training resumes exactly if this optimiser was made
    /// with the same settings. After an error, it is as it was.
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<(), FileError> {
        fn restore<F: Real>(moments: &mut [Vec<F>], next: &mut impl FnMut() -> f64) {
            moments
                .iter_mut()
                .flatten()
                .for_each(|float| *float = F::real_from_f64(next()));
        }

        let mut floats = file::read(path.as_ref(), &self.entries())?.into_iter();
        let mut next = || floats.next().expect("the file has the entries");
        self.method.set_rate(next());
        for parameter in &mut self.state.parameters {
            (parameter.steps, parameter.is_frozen) = (next() as u64, next() != 0.0);
            match &mut parameter.buffers {
                AnyBuffers::Single(buffers) => restore(&mut buffers.moments, &mut next),
                AnyBuffers::Double(buffers) => restore(&mut buffers.moments, &mut next),
            }
        }
        Ok(())
    }

    fn entries(&self) -> Vec<Entry> {
        let scalar = |name: String| Entry {
            name,
            shape: Vec::new(),
            precision: Precision::Double,
        };
        let mut entries = vec![scalar("rate".into())];
        for parameter in &self.state.parameters {
            let name = |part: &str| format!("{part}/{}", parameter.entry.name);
            entries.extend(["step", "frozen"].map(name).map(scalar));
            let moment = |moment: &&str| Entry {
                name: name(moment),
                ..parameter.entry.clone()
            };
            entries.extend(M::MOMENTS.iter().map(moment));
        }
        entries
    }
}
