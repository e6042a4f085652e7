//! Which floats of one value those of another stand for.

use alloc::{vec, vec::Vec};

/// A list of positions. A step is added with wrapping, so that it can be negative.
#[derive(Clone)]
pub enum Positions {
    Line {
        start: usize,
        step: usize,
    },
    /// Lines of `len` positions, which start `jump` apart.
    Block {
        start: usize,
        step: usize,
        len: usize,
        jump: usize,
    },
    Listed(Vec<usize>),
}

impl Positions {
    pub const IN_ORDER: Self = Self::line(0, 1);
    pub const ALL_FIRST: Self = Self::line(0, 0);

    #[inline]
    pub const fn line(start: usize, step: usize) -> Self {
        Self::Line { start, step }
    }

    /// Those of a view, given the length and the step of each axis. The last axis varies fastest.
    pub fn strided(start: usize, axes: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut merged: Vec<(usize, usize)> = Vec::new();
        for (len, step) in axes.into_iter().filter(|(len, _)| *len != 1) {
            match merged.last_mut() {
                Some(outer) if outer.1 == step.wrapping_mul(len) => *outer = (outer.0 * len, step),
                _ => merged.push((len, step)),
            }
        }
        match merged[..] {
            [] => Self::line(start, 0),
            [(_, step)] => Self::line(start, step),
            [(_, jump), (len, step)] => Self::Block {
                start,
                step,
                len,
                jump,
            },
            _ => Self::Listed(merged.iter().fold(vec![start], |starts, &(len, step)| {
                let line = |start| (0..len).map(move |k| Self::line(start, step).at(k));
                starts.into_iter().flat_map(line).collect()
            })),
        }
    }

    #[inline]
    pub fn at(&self, k: usize) -> usize {
        match *self {
            Self::Line { start, step } => start.wrapping_add(k.wrapping_mul(step)),
            Self::Block {
                start,
                step,
                len,
                jump,
            } => start
                .wrapping_add((k % len).wrapping_mul(step))
                .wrapping_add((k / len).wrapping_mul(jump)),
            Self::Listed(ref positions) => positions[k],
        }
    }
}
