//! The methods of the traits that most types have.

use super::row::{Row, rows};

pub const ROWS: &[Row] = rows! {
    eq | ne | lt | le | gt | ge: [Predicate];
    clone: [SurelyReads, Clones];
    as_ref: [OnlyReads, Harmless, Copies, GivesOptional];
    partial_cmp: [OnlyReads, Observes];
    cmp: [OnlyReads];
    to_string: [Observes];
    into | try_into | borrow: [Copies];
    to_owned: [Clones];
};
