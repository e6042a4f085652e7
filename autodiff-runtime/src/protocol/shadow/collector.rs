//! Reading the numbers of a shadow, for a trace.

use crate::protocol::{Real, Segment, Shadow, Visitor};

/// Is shown the numbers of a shadow, by [`Shadow::list_numbers`].
pub trait Collector: Visitor {
    /// The first numbers of a tensor whose shape is not known.
    fn flat<F: Real>(&mut self, numbers: impl Iterator<Item = F>);

    /// Notes that there are numbers here which cannot be listed.
    fn hide(&mut self);

    /// Lists a part of a shadow.
    fn shadow(&mut self, segment: Segment, part: &mut impl Shadow) {
        self.enter(segment);
        part.list_numbers(self);
        self.leave();
    }

    fn items<S: Shadow>(&mut self, items: &mut [S]) {
        for (index, item) in items.iter_mut().enumerate() {
            self.shadow(Segment::Index(index), item);
        }
    }
}
