//! What an evaluation met on its way: kinks, and its largest intermediate results.

use std::cell::Cell;

#[derive(Clone, Copy, Default)]
pub struct Observations {
    pub kink: bool,
    pub non_finite: bool,
    /// The largest magnitude seen among values, first derivatives and second derivatives.
    pub peak: [f64; 3],
}

thread_local! {
    static SEEN: Cell<Observations> = Cell::default();
}

pub fn kink() {
    SEEN.set(Observations {
        kink: true,
        ..SEEN.get()
    });
}

pub fn result(value: f64, first: [f64; 2], second: f64) {
    let mut seen = SEEN.get();
    for (order, part) in [(0, value), (1, first[0]), (1, first[1]), (2, second)] {
        seen.non_finite |= !part.is_finite();
        seen.peak[order] = seen.peak[order].max(part.abs());
    }
    SEEN.set(seen);
}

pub fn during(evaluate: impl FnOnce()) -> Observations {
    SEEN.take();
    evaluate();
    SEEN.take()
}
