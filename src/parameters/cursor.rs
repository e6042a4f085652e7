//! Keeping a place in a list of tensors while a walk passes their numbers.

use core::ops::Range;

/// Two walks pass the same numbers in the same order, but may group them differently: a deque and its `Vec` do.
#[derive(Default)]
pub struct Cursor {
    index: usize,
    offset: usize,
}

/// Numbers that lie in one tensor and in one slice of the walk.
pub struct Run {
    pub tensor: usize,
    pub in_tensor: Range<usize>,
    pub in_slice: Range<usize>,
}

impl Cursor {
    /// Passes the first run of `rest`, which is what remains of a slice.
    #[inline]
    pub fn next_run(
        &mut self,
        rest: &mut Range<usize>,
        len_of: impl Fn(usize) -> usize,
    ) -> Option<Run> {
        if Range::is_empty(rest) {
            return None;
        }
        while self.offset == len_of(self.index) {
            (self.index, self.offset) = (self.index + 1, 0);
        }
        let count = (len_of(self.index) - self.offset).min(rest.len());
        let run = Run {
            tensor: self.index,
            in_tensor: self.offset..self.offset + count,
            in_slice: rest.start..rest.start + count,
        };
        (self.offset, rest.start) = (run.in_tensor.end, run.in_slice.end);
        Some(run)
    }
}
