//! Checking that a tangent, cotangent or buffer has the shape of its value.

use crate::protocol::{Leaves, Real, Segment, Visitor, leaf_names};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// Panics unless `given`, the `role` ("tangent", say) of the parameter `name`, has floats exactly where `value` has.
#[inline]
#[track_caller]
pub fn check_shape(
    role: &str,
    name: &str,
    value: &(impl Leaves + ?Sized),
    given: &(impl Leaves + ?Sized),
) {
    if fingerprint(value) != fingerprint(given) {
        compare_paths(role, name, &leaf_names("", value), &leaf_names("", given));
    }
}

/// A hash of the shape, which costs nothing per float of a slice and allocates nothing.
#[inline]
fn fingerprint(value: &(impl Leaves + ?Sized)) -> u64 {
    let mut fingerprint = Fingerprint(0);
    value.visit_leaves(&mut fingerprint);
    fingerprint.0
}

struct Fingerprint(u64);

impl Fingerprint {
    #[inline]
    fn mix(&mut self, tag: u64, word: usize) {
        self.0 = (self.0.rotate_left(23) ^ ((word as u64) << 3 | tag))
            .wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
}

impl Visitor for Fingerprint {
    #[inline]
    fn scalar<F: Real>(&mut self, _: &F) {
        self.mix(1, 0);
    }
    #[inline]
    fn slice<F: Real>(&mut self, values: &[F]) {
        self.mix(2, values.len());
    }
    #[inline]
    fn tensor<F: Real>(&mut self, shape: &[usize], _: &[F]) {
        self.mix(5, shape.len());
        shape.iter().for_each(|&size| self.mix(6, size));
    }
    #[inline]
    fn enter(&mut self, segment: Segment) {
        match segment {
            Segment::Index(index) => self.mix(3, index),
            Segment::Field(name) | Segment::Variant(name) => {
                name.bytes().for_each(|byte| self.mix(4, byte.into()))
            }
        }
    }
}

/// Fingerprints also differ for harmless reasons (a deque against its `Vec`), so the paths have the last word.
#[cold]
#[track_caller]
fn compare_paths(role: &str, name: &str, expected: &[String], given: &[String]) {
    if expected == given {
        return;
    }
    let (expected, given) = (runs(expected), runs(given));
    let agreeing = expected
        .iter()
        .zip(&given)
        .take_while(|(a, b)| a == b)
        .count();
    let from = agreeing.saturating_sub(RUNS_SHOWN / 2);
    panic!(
        "the {role} of `{name}` has shape {}, but `{name}` has shape {}",
        describe(&given, from),
        describe(&expected, from)
    );
}

const RUNS_SHOWN: usize = 6;

/// Groups the floats of each innermost sequence: its path and length, or a lone float's path and `None`.
fn runs(paths: &[String]) -> Vec<(&str, Option<usize>)> {
    let mut runs: Vec<(&str, Option<usize>)> = Vec::new();
    for path in paths {
        let sequence = path
            .strip_suffix(']')
            .and_then(|path| path.rsplit_once('['))
            .map(|(sequence, _)| sequence);
        match (sequence, runs.last_mut()) {
            (Some(sequence), Some((last, Some(len)))) if *last == sequence => *len += 1,
            (Some(sequence), _) => runs.push((sequence, Some(1))),
            (None, _) => runs.push((path, None)),
        }
    }
    runs
}

fn describe(runs: &[(&str, Option<usize>)], from: usize) -> String {
    let extent = |len: Option<usize>| len.map_or("scalar".into(), |len| format!("[{len}]"));
    match runs {
        [] => extent(Some(0)),
        [("", len)] => extent(*len),
        _ => {
            let shown = runs.iter().skip(from).take(RUNS_SHOWN);
            let shown: Vec<_> = shown
                .map(|(path, len)| format!("{path}: {}", extent(*len)))
                .collect();
            let before = if from > 0 { ".., " } else { "" };
            let after = if from + RUNS_SHOWN < runs.len() {
                ", .."
            } else {
                ""
            };
            format!("{{{before}{}{after}}}", shown.join(", "))
        }
    }
}
